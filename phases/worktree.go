package phases

import (
	"cmp"
	"context"
	"fmt"
)

// furnish adds to the target's folder what the journal cannot give: the names of its branch, and a checkout if one is wanted.
func (r *run) furnish(ctx context.Context) error {
	if r.DryRun || r.NoModel { // these runs hold no lock
		if !r.Worktree {
			return nil
		}
		unlock, err := r.store.Lock(ctx, func() { r.console.Step("Waiting for another run on this target") })
		if err != nil {
			return err
		}
		defer unlock()
	}
	if err := r.store.NoteBranch(r.pinned.BranchNames()); err != nil || !r.Worktree {
		return err
	}
	dir := r.store.Worktree()
	if err := r.checkOut(ctx, dir); err != nil {
		r.console.Warn(fmt.Sprintf("The worktree %s is not at the reviewed head: %v.", dir, err))
		return ctx.Err()
	}
	r.console.Info("Worktree: " + dir)
	return nil
}

func (r *run) checkOut(ctx context.Context, dir string) error {
	repo, subject := r.pinned.Repo, r.pinned.Subject
	if !r.inProgress() {
		return repo.Checkout(ctx, dir, subject.Head)
	}
	parent, parentErr := repo.Commit(ctx, subject.Base) // none before the first commit
	commit, err := repo.CommitTree(ctx, subject.Head, parent, fmt.Sprintf("The %s work under review", subject.Mode))
	if err := cmp.Or(parentErr, err); err != nil {
		return err
	}
	return repo.Checkout(ctx, dir, commit)
}
