package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// usageError is git's exit code for an option that it does not know.
const usageError = 129

// MergesCleanly reports whether two commits merge without a conflict. It merges in a scratch
// repository that borrows the objects, so it leaves no trace and no attribute can pick a merge driver.
func (r *Repo) MergesCleanly(ctx context.Context, mergeBase, ours, theirs string) (bool, error) {
	return temporary(func(dir string) (bool, error) {
		scratch, err := r.borrow(ctx, dir)
		if err != nil {
			return false, err
		}
		merge := func(args ...string) command {
			return scratch.git(append([]string{"merge-tree"}, args...)...).with("GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL="+os.DevNull)
		}
		tree, err := merge("--write-tree", "--no-messages", ours, theirs).raw(ctx)
		switch {
		case exitedWith(err, 1) && tree != "":
			return false, nil
		case !exitedWith(err, usageError) && !exitedWith(err, 128):
			return err == nil, err
		}
		// Before 2.38 git can only describe a merge, and does not follow renames.
		account, err := merge(mergeBase, ours, theirs).raw(ctx)
		return err == nil && !describesConflict(account), err
	})
}

// borrow makes dir a bare repository with this one's objects and nothing else of it.
func (r *Repo) borrow(ctx context.Context, dir string) (*Repo, error) {
	args := []string{"init", "--quiet", "--bare", "--template=", dir}
	if format := r.Config("extensions.objectformat"); format != "" {
		args = append(args, "--object-format="+format)
	}
	if err := (command{args: args}).run(ctx); err != nil {
		return nil, err
	}
	if cuts := r.shallowCommits(); len(cuts) > 0 {
		if err := os.WriteFile(filepath.Join(dir, "shallow"), []byte(strings.Join(cuts, "\n")+"\n"), 0o600); err != nil {
			return nil, err
		}
	}
	return &Repo{gitDir: dir}, os.WriteFile(filepath.Join(dir, "objects", "info", "alternates"), []byte(r.objects+"\n"), 0o600)
}

// describesConflict looks for markers, and for a file that one side changed and the other removed.
func describesConflict(account string) bool {
	lines := strings.Split(account, "\n")
	for i, line := range lines {
		if strings.HasPrefix(line, "+<<<<<<< ") {
			return true
		}
		if strings.HasPrefix(line, "removed in ") && i+2 < len(lines) {
			base, kept := strings.Fields(lines[i+1]), strings.Fields(lines[i+2]) // SIDE MODE ID PATH
			if len(base) > 2 && len(kept) > 2 && base[2] != kept[2] {
				return true
			}
		}
	}
	return false
}
