// Package review has independent reviewers read each chunk, and accounts for any that did not.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"gh-review/phases/internal/compose"
	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Result is what the reviewers saw, and what they did not.
type Result struct {
	Reviewers []string // of chunks
	Summary   string
	Sightings []work.Sighting
	Gaps      []schema.Gap
	Notes     []string
}

// Run asks the reviewers side by side.
func Run(ctx context.Context, client *llm.Client, d work.Dossier, panel Panel) Result {
	r := reader{client, d}
	assignments := panel.assign(d)
	readings := make([]reading, len(assignments))
	// Each model has a queue of its own, so that one that is rate-limited holds up no other.
	queues := map[string][]int{}
	for i, a := range assignments {
		queues[a.model.Identity()] = append(queues[a.model.Identity()], i)
	}
	var all sync.WaitGroup
	for _, queue := range queues {
		all.Go(func() {
			var workers errgroup.Group
			workers.SetLimit(2 * client.Jobs()) // a reviewer that waits for its turn may hold its own copy of the chunk
			for _, i := range queue {
				workers.Go(func() error {
					readings[i] = r.readWithSecondPass(ctx, assignments[i])
					return nil
				})
			}
			_ = workers.Wait() // each reading has its own error
		})
	}
	all.Wait()

	result := Result{Gaps: gaps(assignments, readings)}
	for i, reading := range readings {
		if assignments[i].chunk != "" {
			result.Reviewers = work.Union(result.Reviewers, []string{assignments[i].reviewer})
		}
		if result.Summary == "" || assignments[i].chunk == "" { // the sweep has seen all of the change
			result.Summary = cmp.Or(reading.summary, result.Summary)
		}
		result.Sightings = append(result.Sightings, reading.sightings...)
	}
	if len(d.Chunks) == 1 && d.Depth.Panel {
		result.Notes = []string{"No sweep: with one chunk, the integration reviewer covers it."}
	}
	return result
}

// reading is the outcome of one assignment. After an error it may still hold what a part of it found.
type reading struct {
	summary   string
	sightings []work.Sighting
	unread    []string
	err       error
}

type reader struct {
	client  *llm.Client
	dossier work.Dossier
}

func (r reader) readWithSecondPass(ctx context.Context, a assignment) reading {
	first := r.read(ctx, a)
	switch {
	case llm.MayPass(first.err):
		return r.read(ctx, a)
	case first.err == nil && len(first.unread) > 0:
		a.role.Again = true
		unread := slices.DeleteFunc(slices.Clone(a.files), func(f work.File) bool { return !slices.Contains(first.unread, f.Path) })
		second := r.read(ctx, a.narrowedTo(r.dossier, unread))
		second.sightings = append(first.sightings, second.sightings...)
		return second
	}
	return first
}

// read makes the call, or several smaller ones if it does not fit the model.
func (r reader) read(ctx context.Context, a assignment) reading {
	call := a.call()
	err := fmt.Errorf("%w: choose one with a larger context", llm.ErrTooLarge)
	if _, divisible := halves(a.files); call.Prompt.Size() <= a.model.PromptBytes() || !divisible {
		var reply schema.Findings
		if reply, err = llm.Ask[schema.Findings](ctx, r.client, call, nil); err == nil {
			return a.understand(reply)
		}
	}
	if !errors.Is(err, llm.ErrTooLarge) {
		return reading{err: err}
	}
	var total reading
	parts := r.smaller(a, call)
	if len(parts) == 0 {
		total.err = err
	}
	for _, part := range parts {
		next := r.read(ctx, part)
		total = reading{cmp.Or(total.summary, next.summary), slices.Concat(total.sightings, next.sightings), slices.Concat(total.unread, next.unread), next.err}
		if total.err != nil {
			break
		}
	}
	return total
}

func (r reader) smaller(a assignment, tooLarge llm.Call) []assignment {
	const smallestSweep = 8 << 10
	if a.chunk == "" && tooLarge.Prompt.Size() > smallestSweep {
		if a.material = compose.SweepMaterial(r.dossier, tooLarge.Prompt.Size()/2); a.call().Prompt.Size() < tooLarge.Prompt.Size() {
			return []assignment{a}
		}
	}
	var parts []assignment
	divided, _ := halves(a.files)
	for _, files := range divided {
		parts = append(parts, a.narrowedTo(r.dossier, files))
	}
	return parts
}

func (a assignment) understand(reply schema.Findings) reading {
	result := reading{summary: strings.TrimSpace(reply.Summary)}
	for i, observation := range reply.Findings {
		result.sightings = append(result.sightings, work.Sighting{Observation: observation, Reviewer: a.reviewer, Model: a.model.String(), Rank: i})
	}
	// Models also list files that they merely wished to see. Only their own count.
	for _, file := range a.files {
		if slices.ContainsFunc(reply.Unread, func(path string) bool { return slices.Contains(work.Spellings(path), file.Path) }) {
			result.unread = append(result.unread, file.Path)
		}
	}
	return result
}
