// Package phases runs the phases of a review in order. It is not an API.
package phases

import (
	"context"
	"slices"
	"sync"

	"gh-review/phases/adjudicate"
	"gh-review/phases/checklist"
	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/ui"
	"gh-review/phases/refine"
	"gh-review/phases/review"
	"gh-review/phases/scope"
	"gh-review/phases/trace"
	"gh-review/phases/verdict"
	"gh-review/schema"
)

// Options is what the user asked for.
type Options struct {
	Scope      scope.Request
	Focus      []string
	Exceptions []string
	Threshold  schema.Severity
	Workspace  string
	Models     llm.Choice
	Issues     []int
	Criteria   []string
	Lint       []string
	NoModel    bool
	Quick      bool
	DryRun     bool
	Post       bool
	Yes        bool
}

// Outcome is a review and what became of it.
type Outcome struct {
	Review schema.Review
	Posted string // where it stands on GitHub, as a sentence
	// NeedsKey is why no model could be used. The review's gaps say so too.
	NeedsKey error
}

// Review reviews one change. An error may come with a review that is still worth showing.
func Review(ctx context.Context, options Options, console *ui.Console) (Outcome, error) {
	r, err := start(ctx, options, console)
	if err != nil {
		return Outcome{}, err
	}
	if err := r.prepare(ctx); err != nil {
		return Outcome{}, err
	}
	if err := r.agreeOnSize(ctx); err != nil {
		return Outcome{}, err
	}
	switch {
	case len(r.dossier.Chunks) == 0:
		return Outcome{Review: r.nothingToReview()}, nil
	case options.DryRun:
		return Outcome{Review: r.planned()}, nil
	case !r.mayAskModels():
		return r.conclude(ctx, r.withoutModels())
	}
	if err := r.judge(ctx); err != nil {
		return Outcome{}, err
	}
	return r.conclude(ctx, verdict.Decide(r.draft()))
}

// judge is the three rounds of model calls.
func (r *run) judge(ctx context.Context) error {
	if !r.Quick {
		r.console.Step("Reading the change")
		r.takeBrief(checklist.Brief(ctx, r.client, r.dossier, r.roles.First))
	}

	r.console.Step("Reviewing")
	var reviewed review.Result
	var checked checklist.Result
	var round sync.WaitGroup
	round.Go(func() { reviewed = review.Run(ctx, r.client, r.dossier, r.panel()) })
	round.Go(func() { checked = r.checker().Run(ctx, r.entries()) })
	round.Wait()
	r.sightings = slices.Concat(r.sightings, reviewed.Sightings, checked.Sightings)
	r.gaps, r.notes = slices.Concat(r.gaps, reviewed.Gaps, checked.Gaps), append(r.notes, reviewed.Notes...)
	if err := r.refine(ctx); err != nil {
		return err
	}

	r.console.Step("Checking the findings")
	judge := adjudicate.Judge{Client: r.client, Model: r.roles.Adjudicator, Dossier: r.dossier, Head: r.head, Threshold: r.Threshold, Serve: r.serve}
	findings, gaps := judge.Run(ctx, r.findings)
	r.items, r.findings = checklist.Reconcile(checked.Items, findings)
	r.gaps = append(r.gaps, gaps...)
	return ctx.Err()
}

func (r *run) refine(ctx context.Context) error {
	files, err := r.head.Files(ctx, r.dossier.Change, refine.Paths(r.sightings))
	r.findings = refine.Findings(r.dossier, files, r.sightings)
	return err
}

func (r *run) entries() []checklist.Entry { return checklist.Build(r.dossier, r.brief.Checklist) }

func (r *run) checker() checklist.Checker {
	return checklist.Checker{Client: r.client, Model: r.roles.Second, Dossier: r.dossier, Head: r.head, Serve: r.serve}
}

func (r *run) serve(ctx context.Context, requests []string) []schema.Snippet {
	return trace.Serve(ctx, r.head, requests)
}
