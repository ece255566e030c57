package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	gitlinkMode = "160000"
	// unknownID stands for content that is in no object.
	unknownID = "0000000000000000000000000000000000000000"
)

// nested is a submodule that is checked out, or another repository inside the work tree.
type nested struct {
	*Repo
	path string
	head string // empty before its first commit
}

func (r *Repo) nestedRepositories(ctx context.Context) ([]nested, error) {
	records, err := r.git("ls-files", "-z", "--stage", "--others", "--exclude-standard").fields(ctx)
	if err != nil {
		return nil, err
	}
	var all []nested
	for _, record := range records {
		// Of the untracked folders, only a repository is listed by its own name.
		path, untracked := strings.CutSuffix(record, "/")
		if !untracked {
			if !strings.HasPrefix(record, gitlinkMode+" ") {
				continue
			}
			_, path, _ = strings.Cut(record, "\t")
		}
		dir := filepath.Join(r.Root, path)
		if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
			continue
		}
		repo, err := open(ctx, command{dir: dir, env: []string{"GIT_DIR=.git"}})
		if err != nil {
			continue // not checked out
		}
		head, err := repo.Commit(ctx, "HEAD")
		if err != nil {
			return nil, err
		}
		all = append(all, nested{repo, path, head})
	}
	return all, nil
}

// addAll stages every file in the given index, but for filtered ones. It keeps git add out of nested repositories,
// where git would run their filters, or give up on one that has no commit.
func (r *Repo) addAll(ctx context.Context, index string) error {
	all, err := r.nestedRepositories(ctx)
	if err != nil {
		return err
	}
	untracked, err := r.holdBackFiltered(ctx, index)
	if err != nil {
		return err
	}
	var excluded, links strings.Builder
	for _, path := range untracked {
		fmt.Fprintf(&excluded, ":(exclude,literal)%s\x00", path)
	}
	for _, n := range all {
		fmt.Fprintf(&excluded, ":(exclude,literal)%s\x00", n.path)
		if n.head != "" {
			fmt.Fprintf(&links, "%s %s\t%s\x00", gitlinkMode, n.head, n.path)
		}
	}
	add := func(flags ...string) error {
		args := append([]string{"add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"}, flags...)
		return r.withoutFilters(r.git(args...)).with(index).input(excluded.String()).run(ctx)
	}
	// --sparse takes files outside a sparse checkout, as git before 2.34 does unasked.
	if err = add("--sparse"); exitedWith(err, usageError) {
		err = add()
	}
	if err != nil || links.Len() == 0 {
		return err
	}
	return r.withoutFilters(r.git("update-index", "-z", "--index-info")).with(index).input(links.String()).run(ctx)
}

// UnsavedSubmodules lists the nested repositories with work that no tree id can stand for:
// uncommitted changes, or no commit at all.
func (r *Repo) UnsavedSubmodules(ctx context.Context) ([]Delta, error) {
	all, err := r.nestedRepositories(ctx)
	var deltas []Delta
	for _, n := range all {
		if n.head == "" {
			deltas = append(deltas, Delta{New: Entry{n.path, gitlinkMode, unknownID}})
			continue
		}
		status := n.git("status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty")
		if changes, err := n.withoutFilters(status).raw(ctx); changes != "" || err != nil {
			entry := Entry{n.path, gitlinkMode, n.head}
			deltas = append(deltas, Delta{Old: entry, New: entry})
		}
	}
	return deltas, err
}
