package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// StagedTree returns a tree id for what is staged.
func (r *Repo) StagedTree(ctx context.Context) (string, error) {
	return r.treeOfIndexCopy(ctx, false)
}

// WorkingTree returns a tree id for the files on disk, untracked ones included.
func (r *Repo) WorkingTree(ctx context.Context) (string, error) {
	return r.treeOfIndexCopy(ctx, true)
}

// treeOfIndexCopy works on a copy because even write-tree rewrites the index.
func (r *Repo) treeOfIndexCopy(ctx context.Context, addAll bool) (string, error) {
	if r.Root == "" {
		return "", errors.New("this repository has no work tree: use --commit or --base")
	}
	return temporary(func(dir string) (string, error) {
		index := filepath.Join(dir, "index")
		if err := copyIndex(r.index, index); err != nil {
			return "", err
		}
		if addAll {
			if err := r.addAll(ctx, "GIT_INDEX_FILE="+index); err != nil {
				return "", err
			}
		}
		tree, err := r.withoutFilters(r.git("write-tree")).with("GIT_INDEX_FILE=" + index).text(ctx)
		if err != nil && strings.Contains(err.Error(), "unmerged") {
			return "", fmt.Errorf("the index has unresolved conflicts: resolve them, or use --uncommitted (%w)", err)
		}
		return tree, err
	})
}

func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // nothing was ever staged
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err == nil {
		err = os.WriteFile(to, data, 0o600)
	}
	if err != nil {
		return err
	}
	// git notices an edit made in the second of staging only by the index's own age.
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// Dirty reports whether a tracked file differs from the last commit.
func (r *Repo) Dirty(ctx context.Context) (bool, error) {
	changes, err := r.withoutFilters(r.git("status", "--porcelain", "--untracked-files=no", "--ignore-submodules=dirty")).raw(ctx)
	return changes != "", err
}
