package git

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gh-review/phases/internal/english"
)

// nothing is the commit that a worktree is left with when it is removed.
const nothing = ""

// operations are git's records of what the user has begun and not finished.
var operations = [][2]string{
	{"rebase-merge", "rebase"}, {"rebase-apply", "rebase or am"}, {"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"},
	{"REVERT_HEAD", "revert"}, {"sequencer", "cherry-pick or revert"}, {"BISECT_LOG", "bisect"},
}

// openSaved is the one judge of whether a worktree may be reset to a commit, or removed. It opens
// one in which nothing would be lost, and otherwise says what the user must do first.
func openSaved(ctx context.Context, dir, commit string) (*Repo, error) {
	tree, err := openWorktree(ctx, dir)
	if errors.Is(err, ErrNotRepository) {
		return nil, errors.New("its repository is gone, so look through it and delete it yourself")
	} else if err != nil {
		return nil, err
	}
	if entries, _ := os.ReadDir(dir); len(entries) == 1 && !exists(tree.index) {
		return tree, nil // a run was killed before it checked anything out
	}
	ignoredFiles := func(ctx context.Context) (string, error) { return tree.ignoredFiles(ctx, commit) }
	usedSubmodules := func(ctx context.Context) (string, error) { return tree.usedSubmodules(ctx, commit) }
	searches := []func(context.Context) (string, error){tree.unfinishedOperation, tree.changedFiles, tree.hiddenFiles, tree.looseCommit, usedSubmodules, ignoredFiles}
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
	records, err := r.withoutFilters(status).fields(ctx)
	var paths []string
	for _, record := range records {
		if path := record[len("XY "):]; !strings.HasPrefix(record, " M") || !r.isAsStaged(ctx, path) {
			paths = append(paths, path)
		}
	}
	return adviceOn(paths, "commit or discard its changes (%s)"), err
}

// isAsStaged compares bytes and mode. git itself calls a fresh checkout modified if it would change the line endings.
func (r *Repo) isAsStaged(ctx context.Context, path string) bool {
	info, err := os.Lstat(filepath.Join(r.Root, path))
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	mode := "100644"
	if info.Mode()&0o100 != 0 {
		mode = "100755"
	}
	// A failure gives no match.
	id, _ := r.git("hash-object", "--no-filters", "--", path).text(ctx)
	staged, _ := r.git("ls-files", "--stage", "--", ":(literal)"+path).text(ctx)
	return strings.HasPrefix(staged, mode+" "+id+" 0\t")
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

// usedSubmodules finds those that would be lost on the way to a commit, and hold anything.
// git status does not look into the folder of one that was never set up.
func (r *Repo) usedSubmodules(ctx context.Context, commit string) (advice string, _ error) {
	if commit == nothing && exists(filepath.Join(r.gitDir, "modules")) {
		return "look through its submodules, then use `git worktree remove --force`", nil
	}
	records, err := r.git("ls-files", "-z", "--stage").fields(ctx)
	var paths []string
	for _, record := range records {
		if !strings.HasPrefix(record, gitlinkMode+" ") {
			continue
		}
		_, path, _ := strings.Cut(record, "\t")
		if entries, _ := os.ReadDir(filepath.Join(r.Root, path)); len(entries) > 0 && !r.hasSubmodule(ctx, commit, path) {
			paths = append(paths, path)
		}
	}
	return adviceOn(paths, "look through its submodules (%s), and empty their folders"), err
}

func (r *Repo) hasSubmodule(ctx context.Context, commit, path string) bool {
	if commit == nothing {
		return false
	}
	entry, _ := r.git("ls-tree", commit, "--", ":(literal)"+path).text(ctx) // a failure gives no match
	return strings.HasPrefix(entry, gitlinkMode+" ")
}

// ignoredFiles finds those that would be lost on the way to a commit. They may be a build's or a person's.
func (r *Repo) ignoredFiles(ctx context.Context, commit string) (advice string, _ error) {
	paths, err := r.git("ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--no-empty-directory").fields(ctx)
	if len(paths) > 0 && commit != nothing {
		var added []string
		added, err = r.git("diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", "HEAD", commit, "--").fields(ctx)
		paths = slices.DeleteFunc(paths, func(ignored string) bool {
			return !slices.ContainsFunc(added, func(path string) bool { return r.displaces(path, ignored) })
		})
	}
	return adviceOn(paths, "move its ignored files (%s), or delete them with `git clean -dXf` there"), err
}

// displaces reports whether writing a file would destroy an ignored one, or a part of an ignored folder.
func (r *Repo) displaces(path, ignored string) bool {
	if strings.HasSuffix(ignored, "/") && strings.HasPrefix(path, ignored) {
		_, err := os.Lstat(filepath.Join(r.Root, path))
		return !errors.Is(err, fs.ErrNotExist)
	}
	return strings.HasPrefix(ignored+"/", path+"/") || strings.HasPrefix(path, ignored+"/")
}

func adviceOn(paths []string, format string) string {
	if len(paths) == 0 {
		return ""
	}
	return fmt.Sprintf(format, english.Enumerate(paths))
}
