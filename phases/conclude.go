package phases

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gh-review/phases/gate"
	"gh-review/phases/internal/english"
	"gh-review/phases/internal/llm"
	"gh-review/phases/publish"
	"gh-review/phases/scope"
	"gh-review/phases/verdict"
	"gh-review/schema"
)

// mostGateReruns is how often the gates follow a base that keeps moving.
const mostGateReruns = 2

var errBaseMoved = errors.New("the base branch keeps moving under the gates")

// conclude binds a review to the current base, passes it through the gates, stores it, and only then shows it to GitHub.
func (r *run) conclude(ctx context.Context, review schema.Review) (Outcome, error) {
	err := r.rebind(ctx, review.Subject)
	if err == nil {
		review, err = r.triage(ctx, review)
	}
	var outcome Outcome
	for reruns := 0; err == nil; reruns++ {
		if outcome, err = r.gateAndPublish(ctx, review); err == nil {
			return outcome, nil
		} else if errors.Is(err, errBaseMoved) && reruns < mostGateReruns {
			err = nil
		}
	}
	if outcome.Review.Status != "" && !isStale(err) {
		return outcome, err
	}
	return r.staleOr(review, err)
}

func (r *run) gateAndPublish(ctx context.Context, review schema.Review) (Outcome, error) {
	review, err := r.passGates(ctx, review)
	if err != nil {
		return Outcome{}, err
	}
	if stopped := r.client.Gaps(); len(stopped) > 0 {
		review.Coverage.Gaps = slices.Concat(stopped, review.Coverage.Gaps)
		review = verdict.Decide(review)
	}
	if review.Usage = r.client.Usage(); r.client.Reused() > 0 {
		r.console.Info(english.Count(r.client.Reused(), "call") + " answered from the store.")
	}
	outcome := Outcome{Review: review}
	if err := r.keep(ctx, review); err != nil {
		return outcome, err
	}
	if r.posted != nil {
		if err := r.memorise(schema.WasResolved, r.posted.recalled.Resolved); err != nil {
			return outcome, err
		}
	}
	if review.Verdict == schema.NoVerdict {
		if errors.Is(r.client.Fatal(), llm.ErrKey) {
			outcome.NeedsKey = r.client.Fatal()
		}
		return outcome, nil
	}
	if err := r.sign(review); err != nil {
		return Outcome{}, err
	}
	outcome.Done, err = r.publish(ctx, review)
	return outcome, err
}

// publish makes the writes that were asked for, and says what each came to.
func (r *run) publish(ctx context.Context, review schema.Review) (done []string, err error) {
	if !r.Post && !r.Pending {
		return nil, nil
	}
	r.console.Step("Posting the review")
	repo := r.pinned.PullRequest.Repository
	options := publish.Options{Pending: r.Pending, SkipClean: r.settings.PostClean != nil && !*r.settings.PostClean, Guard: r.reread}
	posted, err := publish.Post(ctx, r.pinned.GitHub, repo, review, options)
	if done = r.tell(posted, "Posted as "+posted.Event, "Already posted"); err != nil || !r.Ready {
		return done, err
	}
	if !gate.Cleared(review.Gates) || !review.Verdict.Unreserved() {
		r.console.Warn("Not marked ready: that needs an approval without a caveat, and the Architect's pass.")
		return done, nil
	}
	options.Guard = func(ctx context.Context) error { return r.rereadExactly(ctx, review.Subject) }
	if err := options.Guard(ctx); err != nil {
		return done, err
	}
	ready, err := publish.Ready(ctx, r.pinned.GitHub, repo, review, r.settings.Project, options)
	if err == nil && !slices.ContainsFunc(r.journal, func(e schema.Event) bool { return e.Ready != nil && e.Subject.Head == review.Subject.Head }) {
		err = r.record(schema.Event{Ready: &schema.Handoff{URL: ready.URL}})
	}
	return append(done, r.tell(ready, "Ready for review", "Already handed off")...), err
}

func (r *run) tell(outcome publish.Outcome, made, adopted string) []string {
	for _, note := range outcome.Notes {
		r.console.Warn(note)
	}
	switch {
	case outcome.URL == "":
		return nil
	case outcome.Adopted:
		made = adopted
	case r.Pending:
		made = "Left as your pending review"
	}
	return []string{made + ": " + outcome.URL}
}

// reread fails if the head moved. If only the base's tip did, the run follows it.
func (r *run) reread(ctx context.Context) error {
	subject, err := r.pinned.Reread(ctx)
	if err == nil {
		r.pinned.Subject = subject
	}
	return err
}

// rereadExactly also fails if the base is no longer the one that the gates were told of.
func (r *run) rereadExactly(ctx context.Context, judged schema.Subject) error {
	if err := r.reread(ctx); err != nil || r.pinned.Subject.Base == judged.Base {
		return err
	}
	return errBaseMoved
}

// rebind checks that findings made against one tip of the base hold for its current one.
func (r *run) rebind(ctx context.Context, reviewed schema.Subject) error {
	if err := r.reread(ctx); err != nil || reviewed.Base == r.pinned.Subject.Base || r.pinned.PullRequest == nil {
		return err
	}
	clean, err := r.pinned.MergesCleanly(ctx)
	if err == nil && !clean {
		return scope.ErrConflict
	}
	return err
}

func isStale(err error) bool {
	return slices.ContainsFunc([]error{scope.ErrHeadMoved, scope.ErrMergeBaseMoved, scope.ErrConflict, publish.ErrHeadMoved, errBaseMoved},
		func(cause error) bool { return errors.Is(err, cause) })
}

// staleOr turns a revision that moved into a result without a verdict. Any other error stays one.
func (r *run) staleOr(review schema.Review, err error) (Outcome, error) {
	if !isStale(err) {
		return Outcome{}, err
	}
	invalidation := schema.Invalidation{ReturnTo: string(schema.ToImplementation), Reason: err.Error()}
	next := "run it again"
	if errors.Is(err, errBaseMoved) {
		invalidation.ReturnTo = string(schema.Planner)
	} else if errors.Is(err, scope.ErrConflict) {
		next = "back to implementation"
	}
	review.Usage, review.Gates = r.client.Usage(), nil
	review = verdict.Withhold(review, schema.Stale, fmt.Sprintf("%v; %s", err, next))
	return Outcome{Review: review}, r.record(schema.Event{Invalidated: &invalidation})
}
