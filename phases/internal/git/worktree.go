package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// placedRef is the commit that a worktree was given, so that commits made there stand out.
const placedRef = "refs/worktree/placed"

// errUnsavedWork means that moving or removing a worktree would lose something.
var errUnsavedWork = errors.New("it holds work that is saved nowhere else")

// Checkout makes dir a worktree with a detached commit. No hook or filter runs.
func (r *Repo) Checkout(ctx context.Context, dir, commit string) error {
	tree, err := openSavedWorktree(ctx, dir)
	if err == nil && tree.CommonDir != r.CommonDir { // it was made from another clone
		err = errors.Join(RemoveWorktree(ctx, dir), fs.ErrNotExist)
	}
	if errors.Is(err, fs.ErrNotExist) {
		// --force reuses the record of a worktree whose folder was deleted.
		if err = r.git("worktree", "add", "--quiet", "--force", "--detach", "--no-checkout", dir, commit).run(ctx); err == nil {
			tree, err = Open(ctx, dir)
		}
	}
	if err == nil {
		err = tree.withoutFilters(tree.git("checkout", "--quiet", "--force", "--detach", commit)).run(ctx)
	}
	if err != nil {
		return err
	}
	return tree.git("update-ref", placedRef, commit).run(ctx)
}

// RemoveWorktree removes a worktree and its repository's record of it, unless that would lose work.
func RemoveWorktree(ctx context.Context, dir string) error {
	tree, err := openSavedWorktree(ctx, dir)
	if err != nil {
		return err
	}
	// Without --force git would look for changes again, and run filters to do so.
	return (&Repo{gitDir: tree.CommonDir}).git("worktree", "remove", "--force", dir).run(ctx)
}

// openSavedWorktree opens a worktree in which nothing can be lost.
func openSavedWorktree(ctx context.Context, dir string) (*Repo, error) {
	if _, err := os.Lstat(dir); err != nil {
		return nil, err
	}
	// Naming the link keeps git from finding a repository further up.
	tree, err := open(ctx, command{dir: dir, env: []string{"GIT_DIR=.git"}})
	if errors.Is(err, ErrNotRepository) {
		return nil, errors.New("its repository is gone, so look through it and delete it yourself")
	} else if err != nil {
		return nil, err
	}
	if entries, _ := os.ReadDir(dir); len(entries) == 1 {
		if _, err := os.Stat(tree.index); err != nil {
			return tree, nil // a run was killed before it checked anything out
		}
	}
	changes, err := tree.withoutFilters(tree.git("status", "--porcelain", "--untracked-files=normal")).text(ctx)
	if err != nil {
		return nil, err
	} else if changes != "" {
		return nil, fmt.Errorf("%w: commit or discard its changes", errUnsavedWork)
	}
	loose, err := tree.git("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--not", "--branches", "--tags", "--remotes", placedRef).text(ctx)
	if loose != "" {
		return nil, fmt.Errorf("%w: put commit %.7s on a branch", errUnsavedWork, loose)
	}
	return tree, err
}

// CommitTree wraps a tree in a commit that is on no branch. The same arguments give the same commit.
func (r *Repo) CommitTree(ctx context.Context, tree, parent, message string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, tree}
	if parent != "" {
		args = append(args, "-p", parent)
	}
	commit := r.git(args...)
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		commit = commit.with(role+"_NAME=gh review", role+"_EMAIL=", role+"_DATE=@0 +0000")
	}
	return commit.text(ctx)
}

// Dependents lists what would be lost with the bare repository at dir: its branches and worktrees.
func Dependents(ctx context.Context, dir string) ([]string, error) {
	repo, err := open(ctx, command{env: []string{"GIT_DIR=" + dir}})
	if errors.Is(err, ErrNotRepository) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	branches, err := repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads").text(ctx)
	if err != nil {
		return nil, err
	}
	names := strings.Fields(branches)
	listing, err := repo.git("worktree", "list", "--porcelain").text(ctx)
	for _, entry := range strings.Split(listing, "\n\n")[1:] { // the first is the repository itself
		if path, _, _ := strings.Cut(entry, "\n"); path != "" && !strings.Contains(entry, "\nprunable") {
			names = append(names, strings.TrimPrefix(path, "worktree "))
		}
	}
	return names, err
}

// Workbench returns dir as a worktree that may be overwritten. One that was left
// detached is taken as it is; one on a branch must hold no unsaved work.
func (r *Repo) Workbench(ctx context.Context, dir, commit string) (*Repo, error) {
	if tree, err := open(ctx, command{dir: dir, env: []string{"GIT_DIR=.git"}}); err == nil && tree.CommonDir == r.CommonDir {
		if branch, err := tree.Branch(ctx); branch == "" {
			return tree, err
		}
	}
	if err := r.Checkout(ctx, dir, commit); err != nil {
		return nil, err
	}
	return Open(ctx, dir)
}
