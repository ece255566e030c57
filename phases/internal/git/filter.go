package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// withoutFilters disarms every configured filter, since the change's attributes choose among them.
func (r *Repo) withoutFilters(c command) command {
	for _, kind := range []string{"clean", "smudge", "process"} {
		for _, name := range r.subsections("filter", kind) {
			c.blanked = slices.Concat(c.blanked, []string{"filter." + name + "." + kind, "filter." + name + ".required"})
		}
	}
	return c
}

// IsFilter reports whether a value of the filter attribute changes what git stores.
// One that encrypts counts even in a clone that has not set it up.
func (r *Repo) IsFilter(name string) bool {
	return r.Config("filter."+name+".clean") != "" || r.Config("filter."+name+".process") != "" || strings.Contains(name, "crypt")
}

// Filters returns the filter of each path in the work tree that has one. No filter is
// ever run, so the bytes of these files on disk are not ours to read or store.
func (r *Repo) Filters(ctx context.Context, paths []string) (map[string]string, error) {
	filters := map[string]string{}
	if len(paths) == 0 {
		return filters, nil
	}
	// The index has a say too: an edit to .gitattributes must not expose a file.
	for _, args := range [][]string{{"--cached", "filter"}, {"filter"}} {
		check := r.checkAttr(paths, args...)
		check.personal = true
		values, err := attributes(ctx, check)
		if err != nil {
			return nil, err
		}
		for attribute, name := range values {
			if r.IsFilter(name) {
				filters[attribute.Path] = name
			}
		}
	}
	return filters, nil
}

// FilteredChanges lists the filtered files on disk that are new, or may differ from what is staged.
func (r *Repo) FilteredChanges(ctx context.Context) ([]Delta, error) {
	records, err := r.withoutFilters(r.git("ls-files", "-z", "-t", "--modified", "--others", "--exclude-standard")).fields(ctx)
	if err != nil {
		return nil, err
	}
	var paths []string
	untracked := map[string]bool{}
	for _, record := range records {
		tag, path, _ := strings.Cut(record, " ")
		if info, err := os.Lstat(filepath.Join(r.Root, path)); err == nil && info.Mode().IsRegular() {
			paths = append(paths, path)
			untracked[path] = tag == "?"
		}
	}
	filters, err := r.Filters(ctx, paths)
	var deltas []Delta
	for _, path := range slices.Compact(paths) {
		if filters[path] == "" {
			continue
		}
		delta := Delta{New: Entry{path, "100644", unknownID}, Filter: filters[path]}
		if !untracked[path] {
			delta.Old = delta.New
		}
		deltas = append(deltas, delta)
	}
	return deltas, err
}

// holdBackFiltered keeps git add from reading the filtered files of an index, and returns the untracked ones.
func (r *Repo) holdBackFiltered(ctx context.Context, index string) (untracked []string, err error) {
	filtered, err := r.FilteredChanges(ctx)
	var tracked []string
	for _, delta := range filtered {
		if delta.Old.ID == "" {
			untracked = append(untracked, delta.New.Path)
		} else {
			tracked = append(tracked, delta.New.Path)
		}
	}
	if len(tracked) == 0 {
		return untracked, err
	}
	mark := r.git("update-index", "--assume-unchanged", "-z", "--stdin").input(terminated(tracked))
	if err := r.withoutFilters(mark).with(index).run(ctx); err != nil {
		return nil, fmt.Errorf("cannot leave a filtered file out: resolve its conflict first (%w)", err)
	}
	return untracked, nil
}

// Ignores reports whether git is told to leave a path of the work tree untracked.
func (r *Repo) Ignores(ctx context.Context, path string) (bool, error) {
	ignored, err := optional(r.git("check-ignore", "-z", "--stdin").input("./" + path + "\x00").raw(ctx))
	return ignored != "", err
}
