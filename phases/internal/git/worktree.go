package git

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// placedRef is the commit that a worktree was given, so that commits made there stand out.
const placedRef = "refs/worktree/placed"

// Checkout makes dir a worktree with a detached commit, unless that would lose work. No hook or filter runs.
func (r *Repo) Checkout(ctx context.Context, dir, commit string) error {
	if tree, err := openWorktree(ctx, dir); err == nil && tree.CommonDir != r.CommonDir { // it was made from another clone
		if err := RemoveWorktree(ctx, dir); err != nil {
			return err
		}
	}
	tree, err := openSaved(ctx, dir, commit)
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

// openWorktree names the link, which keeps git from finding a repository further up.
func openWorktree(ctx context.Context, dir string) (*Repo, error) {
	if _, err := os.Lstat(dir); err != nil {
		return nil, err
	}
	return open(ctx, command{dir: dir, env: []string{"GIT_DIR=.git"}})
}

// MayCheckOut says beforehand why Checkout would refuse dir, whatever the commit.
func MayCheckOut(ctx context.Context, dir string) error {
	if _, err := openSaved(ctx, dir, "HEAD"); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// RemoveWorktree removes a worktree and its repository's record of it, unless that would lose work.
func RemoveWorktree(ctx context.Context, dir string) error {
	tree, err := openSaved(ctx, dir, nothing)
	if err != nil {
		return err
	}
	// Without --force git would look for changes again, and run filters to do so.
	return (&Repo{gitDir: tree.CommonDir}).git("worktree", "remove", "--force", dir).run(ctx)
}

// SetAside moves the new and changed files of a worktree into another folder, and
// brings back those that are tracked. Ignored files stay. It returns what it moved.
func (r *Repo) SetAside(ctx context.Context, dir string) ([]string, error) {
	records, err := r.withoutFilters(r.git("ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard")).fields(ctx)
	if err != nil {
		return nil, err
	}
	var moved, tracked []string
	for _, record := range records {
		tag, path, _ := strings.Cut(strings.TrimSuffix(record, "/"), " ")
		if tag != "?" && r.isAsStaged(ctx, path) {
			continue
		} else if tag != "?" {
			tracked = append(tracked, path)
		}
		from, to := filepath.Join(r.Root, path), filepath.Join(dir, path)
		if !exists(from) {
			continue
		}
		if err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o700), os.Rename(from, to)); err != nil {
			return moved, err
		}
		moved = append(moved, path)
	}
	if len(tracked) == 0 {
		return moved, nil
	}
	// Without --force this only creates files.
	return moved, r.withoutFilters(r.git("checkout-index", "--index", "-z", "--stdin")).input(terminated(tracked)).run(ctx)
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

// Dependents lists what would be lost with the bare repository at dir: its branches, tags, stash and worktrees.
func Dependents(ctx context.Context, dir string) ([]string, error) {
	repo, err := open(ctx, command{env: []string{"GIT_DIR=" + dir}})
	if errors.Is(err, ErrNotRepository) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	branches, err := repo.git("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags", "refs/stash").text(ctx)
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
