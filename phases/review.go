// Package phases runs the phases of a review in order. It is not an API.
package phases

import (
	"context"

	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/ui"
	"gh-review/phases/scope"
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
	Limits     llm.Options

	Issues       []int
	Criteria     []string
	Lint         []string
	Plan         string
	Architecture string

	NoModel bool
	Quick   bool
	DryRun  bool
	Fresh   bool
	Gates   bool
	Yes     bool

	Post    bool
	Pending bool
	Triage  bool
	Ready   bool

	Worktree bool
}

// Outcome is a review and what became of it.
type Outcome struct {
	Review schema.Review
	Done   []string // what was posted, pushed or applied, as sentences
	// NeedsKey is why no model could be used. The review's gaps say so too.
	NeedsKey error
}

// Review reviews one change. An error may come with a review that is still worth showing.
func Review(ctx context.Context, options Options, console *ui.Console) (Outcome, error) {
	r, err := start(ctx, options, console)
	if err != nil {
		return Outcome{}, err
	}
	defer r.unlock()
	if err := r.prepare(ctx); err != nil {
		return Outcome{}, err
	}
	if err := r.furnish(ctx); err != nil {
		return Outcome{}, err
	}
	return r.review(ctx)
}

// review takes a prepared change to its result.
func (r *run) review(ctx context.Context) (Outcome, error) {
	if stored, found := r.replayable(); found {
		return r.conclude(ctx, stored)
	}
	if err := r.agreeOnSize(ctx); err != nil {
		return Outcome{}, err
	}
	switch {
	case len(r.dossier.Chunks) == 0:
		return r.empty(ctx)
	case r.DryRun:
		return Outcome{Review: r.planned()}, nil
	case !r.mayAskModels():
		return r.report(r.withoutModels())
	}
	result, err := r.judge(ctx)
	if err != nil {
		return r.staleOr(r.withoutModels(), err)
	}
	return r.conclude(ctx, result)
}
