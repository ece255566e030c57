// Package phases runs the phases of a review in order. It is not an API.
package phases

import (
	"context"
	"sync"

	"gh-review/phases/adjudicate"
	"gh-review/phases/checklist"
	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/ui"
	"gh-review/phases/refine"
	"gh-review/phases/review"
	"gh-review/phases/scope"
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
	case r.mayAskModels():
		if err := r.judge(ctx); err != nil {
			return Outcome{}, err
		}
	}
	return r.conclude(ctx, verdict.Decide(r.draft()))
}

// judge is the three rounds of model calls.
func (r *run) judge(ctx context.Context) error {
	if !r.Quick {
		r.console.Step("Reading the change")
		brief, gaps := checklist.Brief(ctx, r.client, r.dossier, r.roles.First)
		r.takeBrief(brief, gaps)
	}

	r.console.Step("Reviewing")
	var reviewed review.Result
	var round sync.WaitGroup
	round.Go(func() { reviewed = review.Run(ctx, r.client, r.dossier, r.panel()) })
	round.Wait()
	r.gaps, r.notes = append(r.gaps, reviewed.Gaps...), append(r.notes, reviewed.Notes...)

	files, err := r.head.Files(ctx, r.dossier.Change, refine.Paths(reviewed.Sightings))
	if err != nil {
		return err
	}
	findings := refine.Findings(r.dossier, files, reviewed.Sightings)

	r.console.Step("Checking the findings")
	judge := adjudicate.Judge{Client: r.client, Model: r.roles.Adjudicator, Dossier: r.dossier, Head: r.head, Threshold: r.Threshold}
	findings, gaps := judge.Run(ctx, findings)
	r.findings, r.gaps = findings, append(r.gaps, gaps...)
	return ctx.Err()
}
