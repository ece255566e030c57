package scope

import (
	"context"
	"fmt"
)

// CheckOut leaves the head in a worktree, for the user to look at.
func (p Pinned) CheckOut(ctx context.Context, dir string) error {
	if !p.Subject.InProgress() {
		return p.Repo.Checkout(ctx, dir, p.Subject.Head)
	}
	parent, err := p.Repo.Commit(ctx, p.Subject.Base) // none before the first commit
	if err != nil {
		return err
	}
	commit, err := p.Repo.CommitTree(ctx, p.Subject.Head, parent, fmt.Sprintf("The %s work under review", p.Subject.Mode))
	if err != nil {
		return err
	}
	return p.Repo.Checkout(ctx, dir, commit)
}
