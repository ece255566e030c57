// Package fix corrects a change's findings on a branch of its own, and has the
// branch reviewed again until nothing is left or it must stop.
package fix

import (
	"cmp"
	"context"
	"fmt"

	"gh-review/phases/internal/english"
	"gh-review/phases/internal/history"
	"gh-review/phases/internal/store"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Revision is a commit of the fix branch that is to be reviewed.
type Revision struct {
	Commit, Branch string
	Focus          []string // on top of the user's
}

// Reviewed is a revision's review, with the means to go on from it.
type Reviewed struct {
	Review schema.Review
	Log    *history.Log
	Fixer  Fixer
	// Shadow reviews the revision with no earlier conclusion, and adds those of the new findings that pick returns.
	Shadow func(ctx context.Context, at Revision, approved schema.Review, pick Picker) (schema.Review, error)
}

// Picker chooses among findings.
type Picker func([]schema.Finding) []schema.Finding

// Reviewer reviews a commit of the fix branch as a correction of the origin.
type Reviewer func(context.Context, Revision) (Reviewed, error)

// Run returns the last review of the fix branch, and the state in which the loop stopped.
func (j Job) Run(ctx context.Context, unfixed Reviewed, review Reviewer) (schema.Review, schema.FixState, error) {
	state, err := j.resume(ctx)
	if err != nil {
		return schema.Review{}, state, err
	}
	tree := &workTree{repo: j.origin.Repo, dir: j.origin.Log.Target.FixWorktree()}
	if state, err = j.catchUp(ctx, state, tree); err != nil {
		return schema.Review{}, state, err
	}
	current := unfixed
	for {
		if commit := cmp.Or(state.From, state.Head); commit != current.Review.Subject.Head {
			if current, err = review(ctx, revisionAt(commit, state)); err != nil {
				return schema.Review{}, state, err
			}
		}
		step := Correct
		if state.From == "" { // otherwise an iteration was cut short
			step, state = j.policy.Next(current.Review, state)
			if err := j.save(state); err != nil {
				return schema.Review{}, state, err
			}
		}
		switch step {
		case Correct:
			state, err = j.correct(ctx, current, state, tree)
		case Shadow:
			current.Review, state, err = j.shadow(ctx, current, state)
		default:
			// The fix branch's chunk files get the loop's counters too.
			return current.Review, state, current.Log.WriteFiles(schema.Event{Fix: &state})
		}
		if err != nil {
			return schema.Review{}, state, err
		}
	}
}

func (j Job) save(state schema.FixState) error { return j.origin.Log.KeepFix(j.origin.Subject, state) }

// resume takes up the stored state of this head, or begins one.
func (j Job) resume(ctx context.Context) (schema.FixState, error) {
	subject := j.origin.Subject
	state, found := j.origin.Log.Journal().LatestFix()
	if !found || state.Origin != subject.Head {
		state = schema.FixState{Origin: subject.Head, Head: subject.Head, Loop: schema.FirstWindow(), Branch: store.FixBranch(subject)}
	}
	if !j.origin.Repo.Has(ctx, state.Head) {
		return state, fmt.Errorf("the earlier fixes (%.7s) are not in this clone: run this where they were made", state.Head)
	}
	return state, nil
}

// catchUp makes the state and its branch agree. Commits that the user has added stay.
func (j Job) catchUp(ctx context.Context, state schema.FixState, tree *workTree) (schema.FixState, error) {
	repo := j.origin.Repo
	tip, err := repo.Commit(ctx, "refs/heads/"+state.Branch)
	switch {
	case tip == state.Head || err != nil:
		return state, err
	case tip != "" && !repo.IsAncestor(ctx, tip, state.Head):
		if !repo.IsAncestor(ctx, state.Origin, tip) {
			return state, fmt.Errorf("the branch %s no longer builds on %.7s: rename or delete it", state.Branch, state.Origin)
		}
		state.Head, state.From = tip, ""
	case state.Head != state.Origin:
		return state, tree.place(ctx, state.Branch, state.Head)
	}
	return state, nil
}

// revisionAt points reviewers at the tests that the fixes up to a commit have weakened.
func revisionAt(commit string, state schema.FixState) Revision {
	var weakened []string
	for _, attempt := range state.Attempts {
		if state.From == "" || attempt.Iteration < state.Iteration {
			weakened = work.Union(weakened, attempt.Weakens)
		}
	}
	revision := Revision{Commit: commit, Branch: state.Branch}
	if len(weakened) > 0 {
		revision.Focus = []string{"An automatic fix removed or weakened a test in " + english.Enumerate(weakened) +
			". Check that no behaviour lost its test, and that no failure is being hidden"}
	}
	return revision
}

// shadow has an approved head reviewed once more, and adds what that finds to correct.
func (j Job) shadow(ctx context.Context, approved Reviewed, state schema.FixState) (schema.Review, schema.FixState, error) {
	j.console.Info("Shadow pass: reviewing again with no earlier conclusions.")
	targets := func(missed []schema.Finding) []schema.Finding {
		return j.policy.Targets(schema.Review{Findings: missed}, state)
	}
	review, err := approved.Shadow(ctx, revisionAt(state.Head, state), approved.Review, targets)
	if err != nil || review.Status != schema.Complete {
		return review, state, err
	}
	state.Shadowed = state.Head
	return review, state, j.save(state)
}
