package git

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// NewFile is the content that a commit gives a path.
type NewFile struct {
	Path, Mode, Content string
}

// CommitFiles makes a commit on top of parent without a work tree, so no hook or filter runs and no ref moves.
func (r *Repo) CommitFiles(ctx context.Context, parent string, files []NewFile, message string) (string, error) {
	return temporary(func(dir string) (string, error) {
		index := "GIT_INDEX_FILE=" + filepath.Join(dir, "index")
		var entries strings.Builder
		for _, file := range files {
			id, err := r.git("hash-object", "-w", "--no-filters", "--stdin").input(file.Content).text(ctx)
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&entries, "%s %s\t%s\x00", file.Mode, id, file.Path)
		}
		if err := r.git("read-tree", parent).with(index).run(ctx); err != nil {
			return "", err
		}
		if err := r.git("update-index", "-z", "--index-info").with(index).input(entries.String()).run(ctx); err != nil {
			return "", err
		}
		tree, err := r.withoutFilters(r.git("write-tree")).with(index).text(ctx)
		if err != nil {
			return "", err
		}
		commit := r.git("commit-tree", "--no-gpg-sign", "-p", parent, tree).input(message)
		if r.Config("user.name") == "" || r.Config("user.email") == "" {
			commit = commit.setting("user.name=gh review", "user.email=gh-review@localhost")
		}
		return commit.text(ctx)
	})
}

// Authors returns the e-mail address of the author of each commit that the revisions select.
func (r *Repo) Authors(ctx context.Context, revisions ...string) ([]string, error) {
	return r.git(append(append([]string{"log", "-z", "--format=%ae"}, revisions...), "--")...).fields(ctx)
}

// MoveBranch points a branch at a commit, unless a worktree has it checked out.
func (r *Repo) MoveBranch(ctx context.Context, branch, commit string) error {
	return r.git("branch", "--force", "--no-track", "--", branch, commit).run(ctx)
}

// Attach puts a detached worktree on a branch that is at the same commit. It touches no file.
func (r *Repo) Attach(ctx context.Context, branch string) error {
	return r.git("symbolic-ref", "HEAD", "refs/heads/"+branch).run(ctx)
}

// FastForward moves the checked-out branch and its files forward to a commit, or changes nothing.
func (r *Repo) FastForward(ctx context.Context, commit string) error {
	return r.git("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit).run(ctx)
}

// Push moves a remote branch forward to a commit. It never forces.
func (r *Repo) Push(ctx context.Context, to Source, commit, branch string) error {
	return withLogin(r.git("push", "--quiet", "--no-verify", "--no-follow-tags", "--", to.Remote, commit+":refs/heads/"+branch), to.Host).run(ctx)
}
