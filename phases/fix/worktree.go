package fix

import (
	"context"
	"fmt"

	"gh-review/phases/internal/git"
)

// workTree is the checkout in which fixes are tried. It is made when there is something to put in it.
type workTree struct {
	repo     *git.Repo
	dir      string
	checkout *git.Repo
}

// place puts the worktree at a commit. It is detached only while a fix is on
// trial, so a detached one holds nothing of the user's and may be overwritten.
func (w *workTree) place(ctx context.Context, branch, commit string) (err error) {
	if w.checkout == nil {
		if w.checkout, err = w.repo.Workbench(ctx, w.dir, commit); err != nil {
			return fmt.Errorf("cannot use the worktree %s: %w", w.dir, err)
		}
	}
	return w.checkout.Place(ctx, branch, commit)
}
