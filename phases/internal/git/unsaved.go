package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gh-review/phases/internal/english"
)

// intent is what is about to be done to a worktree.
type intent int

const (
	toReset  intent = iota // ignored files and submodules outlast it
	toRemove               // nothing does
)

// operations are git's records of what the user has begun and not finished.
var operations = [][2]string{
	{"rebase-merge", "rebase"}, {"rebase-apply", "rebase or am"}, {"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick or revert"}, {"BISECT_LOG", "bisect"},
}

// openSaved is the one judge of whether a worktree may be reset or removed. It opens
// one in which nothing would be lost, and otherwise says what the user must do first.
func openSaved(ctx context.Context, dir string, intent intent) (*Repo, error) {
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
	if entries, _ := os.ReadDir(dir); len(entries) == 1 && !exists(tree.index) {
		return tree, nil // a run was killed before it checked anything out
	}
	searches := []func(context.Context) (string, error){tree.unfinishedOperation, tree.changedFiles, tree.hiddenFiles, tree.looseCommit}
	if intent == toRemove {
		searches = append(searches, tree.untrackedExtras)
	}
	for _, search := range searches {
		if advice, err := search(ctx); err != nil {
			return nil, err
		} else if advice != "" {
			return nil, errors.New("it holds work that is saved nowhere else: " + advice)
		}
	}
	return tree, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func (r *Repo) unfinishedOperation(context.Context) (advice string, _ error) {
	for _, operation := range operations {
		if exists(filepath.Join(r.gitDir, operation[0])) {
			return "finish or abort its " + operation[1], nil
		}
	}
	return "", nil
}

func (r *Repo) changedFiles(ctx context.Context) (advice string, _ error) {
	status := r.git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none")
	paths, err := r.withoutFilters(status).fields(ctx)
	for i, record := range paths {
		paths[i] = record[len("XY "):]
	}
	return adviceOn(paths, "commit or discard its changes (%s)"), err
}

// hiddenFiles finds those whose edits git status was told to overlook.
func (r *Repo) hiddenFiles(ctx context.Context) (advice string, _ error) {
	records, err := r.git("ls-files", "-z", "-v").fields(ctx)
	var paths []string
	for _, record := range records {
		if tag, path, _ := strings.Cut(record, " "); tag != "H" && exists(filepath.Join(r.Root, path)) {
			paths = append(paths, path)
		}
	}
	return adviceOn(paths, "take assume-unchanged and skip-worktree off %s"), err
}

func (r *Repo) looseCommit(ctx context.Context) (advice string, _ error) {
	loose, err := r.git("rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--not", "--branches", "--tags", "--remotes", placedRef, "--").text(ctx)
	if loose == "" {
		return "", err
	}
	return fmt.Sprintf("put commit %.7s on a branch", loose), nil
}

// untrackedExtras finds ignored files, which may be a build's or a person's, and the history of submodules.
func (r *Repo) untrackedExtras(ctx context.Context) (advice string, _ error) {
	if exists(filepath.Join(r.gitDir, "modules")) {
		return "look through its submodules, then use `git worktree remove --force`", nil
	}
	paths, err := r.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--no-empty-directory").fields(ctx)
	return adviceOn(paths, "move its ignored files (%s), or delete them with `git clean -dXf` there"), err
}

func adviceOn(paths []string, format string) string {
	if len(paths) == 0 {
		return ""
	}
	return fmt.Sprintf(format, english.Enumerate(paths))
}
