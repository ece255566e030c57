package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"gh-review/phases/fix"
	"gh-review/phases/internal/git"
	"gh-review/phases/internal/store"
	"gh-review/phases/internal/ui"
	"gh-review/phases/verdict"
	"gh-review/schema"
)

// FixOptions is what the user asked of the fix loop.
type FixOptions struct {
	Check         string
	CheckTimeout  time.Duration
	Threshold     schema.Severity
	MaxIterations int
	Continue      bool
	Trust         bool
	Apply         bool
	Push          bool
	Arguments     []string // of the command, for the commands that the report offers
}

// FixOutcome is the review of the fix branch, and the review of what the user has now.
type FixOutcome struct {
	Outcome
	Current schema.Review
}

// loop is one run of the fix loop on one head.
type loop struct {
	FixOptions
	origin *run
	policy fix.Policy
	check  fix.Check
	state  schema.FixState
	tree   *git.Repo // the worktree, once there is something to put in it
}

// Fix reviews a change, corrects it on a branch of its own, and reviews it again until nothing is left or it must stop.
func Fix(ctx context.Context, options Options, fixing FixOptions, console *ui.Console) (FixOutcome, error) {
	r, err := start(ctx, options, console)
	if err != nil {
		return FixOutcome{}, err
	}
	defer r.unlock()
	l := &loop{FixOptions: fixing, origin: r}
	if err := r.prepare(ctx); err != nil {
		return FixOutcome{}, err
	}
	if err := l.configure(ctx); err != nil {
		return FixOutcome{}, err
	}
	unfixed, err := r.review(ctx)
	if err != nil || unfixed.Review.Status != schema.Complete {
		return FixOutcome{unfixed, unfixed.Review}, err
	}
	fixed, err := l.run(ctx, unfixed.Review)
	if err != nil {
		return FixOutcome{}, err
	}
	// A shadow pass may have learned more of the unfixed head since it was reviewed.
	latest, _ := r.journal.Latest()
	outcome := FixOutcome{Outcome{Review: fixed}, latest.Review}
	if outcome.Done, err = l.deliver(ctx, fixed); len(outcome.Done) > 0 || l.state.Head == l.state.Origin {
		outcome.Current = fixed
	}
	outcome.Review.Fix, outcome.Review.Usage = l.report(ctx, len(outcome.Done) > 0), r.client.Usage()
	return outcome, err
}

func (l *loop) run(ctx context.Context, unfixed schema.Review) (schema.Review, error) {
	if err := l.resume(ctx); err != nil {
		return schema.Review{}, err
	}
	var r *run
	var review schema.Review
	var err error
	for {
		if commit := cmp.Or(l.state.From, l.state.Head); commit != review.Subject.Head {
			if r, review, err = l.reviewOf(ctx, commit, unfixed); err != nil {
				return review, err
			}
		}
		step := fix.Correct
		if l.state.From == "" { // otherwise an iteration was cut short
			var state schema.FixState
			step, state = l.policy.Next(review, l.state)
			if err := l.save(state); err != nil {
				return review, err
			}
		}
		switch step {
		case fix.Correct:
			err = l.correct(ctx, r, review)
		case fix.Shadow:
			if review, err = l.shadow(ctx, r, review); err == nil && review.Status != schema.Complete {
				return review, l.stop(schema.ReviewFailed)
			}
		default:
			review.Fix = &schema.FixReport{FixState: l.state}
			return verdict.Decide(review), l.derive(r)
		}
		if err != nil {
			return review, err
		}
	}
}

// configure settles, before any model is called, all that could stop the loop.
func (l *loop) configure(ctx context.Context) error {
	r := l.origin
	if r.inProgress() {
		return errors.New("fixes are commits, so they need a commit to build on: commit your work, then run `gh review fix`")
	}
	settings := r.settings.Fix
	l.policy = fix.Policy{
		Threshold: cmp.Or(l.Threshold, settings.Threshold, schema.Important), Continue: l.Continue,
		MaxIterations: cmp.Or(l.MaxIterations, max(0, settings.MaxIterations), 5),
	}
	l.check = fix.Check{Command: cmp.Or(l.Check, settings.Check), Timeout: cmp.Or(l.CheckTimeout, 10*time.Minute)}
	if l.check.Command != "" && !l.Trust && !l.ownWork(ctx) {
		const why = "the check command would run someone else's code on this machine"
		if l.Check != "" {
			return errors.New(why + ": read the change, then add --trust")
		}
		r.console.Warn("Fixes will be unverified, because " + why + ". Allow that with --trust.")
		l.check.Command = ""
	}
	if l.Push {
		if _, _, err := l.upstream(ctx); err != nil {
			return err
		}
	}
	if l.Apply {
		return l.mayApply(ctx)
	}
	return nil
}

func (l *loop) ownWork(ctx context.Context) bool {
	pinned := l.origin.pinned
	if pinned.PullRequest != nil {
		return pinned.PullRequest.Mine
	}
	authors, err := pinned.Repo.Authors(ctx, pinned.Subject.Head, "^"+pinned.Subject.MergeBase)
	me := cmp.Or(os.Getenv("GIT_AUTHOR_EMAIL"), pinned.Repo.Config("user.email"))
	return err == nil && !slices.ContainsFunc(authors, func(author string) bool { return !strings.EqualFold(author, me) })
}

// resume takes up the stored state of this head, with any commits that the user has added to its branch.
func (l *loop) resume(ctx context.Context) error {
	r := l.origin
	head := r.pinned.Subject.Head
	var found bool
	if l.state, found = r.journal.LatestFix(); !found || l.state.Origin != head {
		l.state = schema.FixState{Origin: head, Head: head, Loop: schema.FirstWindow(), Branch: store.FixBranch(r.pinned.Subject)}
	}
	repo := r.pinned.Repo
	if !repo.Has(ctx, l.state.Head) {
		return fmt.Errorf("the earlier fixes (%.7s) are not in this clone: run this where they were made", l.state.Head)
	}
	tip, err := repo.Commit(ctx, "refs/heads/"+l.state.Branch)
	switch {
	case tip == l.state.Head || err != nil:
		return err
	case tip != "" && !repo.IsAncestor(ctx, tip, l.state.Head):
		if !repo.IsAncestor(ctx, head, tip) {
			return fmt.Errorf("the branch %s no longer builds on %.7s: rename or delete it", l.state.Branch, head)
		}
		l.state.Head, l.state.From = tip, ""
		return nil
	case l.state.Head != head:
		return l.place(ctx, l.state.Branch, l.state.Head)
	}
	return nil
}

func (l *loop) save(state schema.FixState) error {
	if stored, _ := l.origin.journal.LatestFix(); !sameJSON(stored, state) {
		if err := l.origin.record(schema.Event{Fix: &state}); err != nil {
			return err
		}
	}
	l.state = state
	return l.origin.derive()
}

func (l *loop) stop(why schema.FixStop) error {
	state := l.state
	state.Stop = why
	return l.save(state)
}

// derive gives the fix branch's chunk files the loop's counters too.
func (l *loop) derive(r *run) error {
	r.journal = append(slices.Clone(r.journal), schema.Event{Fix: &l.state})
	return r.derive()
}
