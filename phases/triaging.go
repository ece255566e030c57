package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gh-review/phases/internal/render"
	"gh-review/phases/internal/ui"
	"gh-review/phases/triage"
	"gh-review/phases/verdict"
	"gh-review/schema"
)

// triage takes the user through the findings. Every choice is stored as a review of its own.
func (r *run) triage(ctx context.Context, review schema.Review) (schema.Review, error) {
	if !r.Triage || review.Status != schema.Complete {
		return review, nil
	}
	review.Subject, review.Usage = r.pinned.Subject, r.client.Usage()
	if err := r.keep(ctx, review); err != nil {
		return review, err
	}
	pending := triage.Pending(review)
	for i, finding := range pending {
		err := triage.Decide(ctx, r.console, finding, fmt.Sprintf("%d of %d", i+1, len(pending)), func(f schema.Finding) error {
			review.Findings = slices.Clone(review.Findings)
			review.Findings[slices.IndexFunc(review.Findings, func(old schema.Finding) bool { return old.ID == f.ID })] = f
			review.Untriaged = cmp.Or(review.Untriaged, review.Verdict)
			review = verdict.Decide(review)
			if f.Triage.Dropped {
				if err := r.memorise(schema.WasDropped, []schema.Finding{f}); err != nil {
					return err
				}
			}
			return r.keep(ctx, review)
		})
		if errors.Is(err, ui.ErrCancelled) {
			r.console.Info("Your choices are saved. Run this again to go on.")
		}
		if err != nil {
			return review, err
		}
	}
	return review, nil
}

// sign shows the recomputed verdict, and asks what to do with it.
func (r *run) sign(review schema.Review) error {
	if !r.Triage || r.pinned.PullRequest == nil {
		return nil
	}
	const submit, leavePending, quit = 0, 1, 2
	width, color := r.console.Style()
	r.console.Show(render.Summary(review, render.Style{Width: width, Color: color}))
	byDefault := submit
	if r.Pending {
		byDefault = leavePending
	}
	choice, err := r.console.Select("What now?", []string{"Submit the review", "Leave it pending on GitHub", "Quit without posting"}, byDefault)
	r.Post, r.Pending, r.Ready, r.Triage = choice == submit, choice == leavePending, r.Ready && choice == submit, false
	if choice == quit {
		r.console.Info("Your choices are saved. Submit them later with --post.")
	}
	return err
}
