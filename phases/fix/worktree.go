package fix

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"gh-review/phases/internal/english"
	"gh-review/phases/internal/git"
	"gh-review/schema"
)

// worktree is the checkout in which fixes are tried. It is made when there is something to put in it.
func (j Job) worktree() string { return j.origin.Log.Target.FixWorktree() }

func (j Job) unusable(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("cannot use the worktree %s: %w", j.worktree(), cause)
}

// checkOut detaches the worktree at a commit. The user may have been in there at any time, so git is asked anew each time.
func (j Job) checkOut(ctx context.Context, commit string) (*git.Repo, error) {
	if err := j.origin.Repo.Checkout(ctx, j.worktree(), commit); err != nil {
		return nil, j.unusable(err)
	}
	return git.Open(ctx, j.worktree())
}

// verify runs the findings' tests and the check on a commit that is not yet on the branch.
func (j Job) verify(ctx context.Context, commit string, tested []schema.Finding) error {
	if err := j.runTests(ctx, commit, tested); err != nil {
		return err
	}
	tree, err := j.checkOut(ctx, commit)
	if err != nil || j.check.Command == "" {
		return err
	}
	j.console.Step("Running " + j.check.Command)
	if j.check.sandbox != nil {
		return j.check.runConfined(ctx, j.origin.Repo, commit)
	}
	failure := j.check.Run(ctx, tree.Root)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// What appeared meanwhile may be the check's or the user's, so it is moved and never deleted.
	aside := filepath.Join(j.origin.Log.Target.Dir, "set-aside", time.Now().Format("20060102-150405.000000"))
	moved, err := tree.SetAside(ctx, aside)
	if len(moved) > 0 {
		j.console.Info(fmt.Sprintf("Moved what changed during the check (%s) to %s", english.Enumerate(moved), aside))
	}
	if err != nil {
		return j.unusable(err)
	}
	return failure
}
