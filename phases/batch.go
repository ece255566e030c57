package phases

import (
	"context"

	"gh-review/phases/internal/ui"
	"gh-review/phases/scope"
)

// Reviewer reviews one target after another, under one budget and the same limits.
type Reviewer func(context.Context, scope.Target) (Outcome, error)

// NewReviewer settles the options once for several reviews.
func NewReviewer(options Options, console *ui.Console) (Reviewer, error) {
	s, err := settle(options, console)
	return func(ctx context.Context, target scope.Target) (Outcome, error) {
		s.Scope.Target = target
		s.client.NextReview()
		return reviewWith(ctx, s)
	}, err
}
