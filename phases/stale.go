package phases

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gh-review/phases/publish"
	"gh-review/phases/scope"
	"gh-review/phases/verdict"
	"gh-review/schema"
)

// mostGateReruns is how often the gates follow a base that keeps moving.
const mostGateReruns = 2

// baseMoved means that the base is no longer the one that the gates were told of.
type baseMoved struct{ now schema.Subject }

func (baseMoved) Error() string { return "the base branch keeps moving under the gates" }

// guardBase is guard for a decision that also depends on the base's tip.
func guardBase(pinned scope.Pinned) func(context.Context) error {
	return func(ctx context.Context) error {
		now, err := pinned.Reread(ctx)
		if err == nil && now.Base != pinned.Subject.Base {
			return baseMoved{now}
		}
		return err
	}
}

// rebind returns the subject as it is now, if findings made against an earlier tip of the base still hold for it.
func rebind(ctx context.Context, c prepared, reviewed schema.Subject) (schema.Subject, error) {
	now, err := c.Reread(ctx)
	if err == nil && now.Base != reviewed.Base {
		err = c.At(now).RequireMerge(ctx)
	}
	if err != nil {
		return reviewed, err
	}
	return now, nil
}

// followingBase runs the last steps again while the base moves under them.
func followingBase(c prepared, record schema.Record, steps func(schema.Record) (Outcome, error)) (Outcome, error) {
	for reruns := 0; ; reruns++ {
		outcome, err := steps(record)
		if moved, ok := errors.AsType[baseMoved](err); ok && reruns < mostGateReruns {
			record.Review.Subject = moved.now
			continue
		}
		if isStale(err) {
			return staleOr(c, record.Review, err)
		}
		return outcome, err
	}
}

func isStale(err error) bool {
	_, moved := errors.AsType[baseMoved](err)
	causes := []error{scope.ErrHeadMoved, scope.ErrMergeBaseMoved, scope.ErrConflict, publish.ErrHeadMoved}
	return moved || slices.ContainsFunc(causes, func(cause error) bool { return errors.Is(err, cause) })
}

// staleOr turns a revision that moved into a result without a verdict. Any other error stays one.
func staleOr(c prepared, review schema.Review, err error) (Outcome, error) {
	if !isStale(err) {
		return Outcome{}, err
	}
	invalidation := schema.Invalidation{ReturnTo: string(schema.ToImplementation), Reason: err.Error()}
	if _, moved := errors.AsType[baseMoved](err); moved {
		invalidation.ReturnTo = string(schema.Planner)
	}
	next := "run it again"
	if errors.Is(err, scope.ErrConflict) {
		next = "back to implementation"
	}
	review.Usage, review.Gates = c.client.Usage(), nil
	review = verdict.Withhold(review, schema.Stale, fmt.Sprintf("%v; %s", err, next))
	return Outcome{Review: review}, c.log.Append(schema.Event{Subject: review.Subject, Invalidated: &invalidation})
}
