package scope

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/bmatcuk/doublestar/v4"

	"gh-review/phases/internal/git"
)

// patterns turns the paths of --scope into patterns from the root. One that matches
// no file is an error, since a misspelt path must not read as "nothing to review".
func (p Pinned) patterns(ctx context.Context, paths []string, deltas []git.Delta) ([]string, error) {
	var patterns []string
	for _, given := range paths {
		readings := p.readings(given)
		at := slices.IndexFunc(readings, func(pattern string) bool {
			return slices.ContainsFunc(deltas, func(delta git.Delta) bool { return selects(pattern, delta) })
		})
		if at < 0 {
			if err := p.requireFile(ctx, given, readings); err != nil {
				return nil, err
			}
		}
		patterns = append(patterns, readings[max(at, 0)])
	}
	return patterns, nil
}

// readings takes a path from the current folder, as git does, and then from the root.
func (p Pinned) readings(given string) []string {
	if filepath.IsAbs(given) {
		if resolved, err := filepath.EvalSymlinks(filepath.Dir(given)); err == nil {
			given = filepath.Join(resolved, filepath.Base(given))
		}
		if relative, err := filepath.Rel(p.Repo.Root, given); err == nil {
			return []string{filepath.ToSlash(relative)}
		}
	}
	fromRoot := path.Clean(filepath.ToSlash(given))
	if fromRoot == "." {
		return []string{path.Clean(p.Repo.Prefix)}
	}
	return []string{path.Join(p.Repo.Prefix, fromRoot), fromRoot}
}

// requireFile is for a path with no change, so the head's files are also those of the merge base.
func (p Pinned) requireFile(ctx context.Context, given string, readings []string) error {
	entries, err := p.Repo.Entries(ctx, p.Subject.Head)
	if err != nil {
		return err
	}
	const mostSlips = 2
	advice, fewest := "check the spelling", mostSlips+1
	for _, entry := range entries {
		if slices.ContainsFunc(readings, func(pattern string) bool { return matches(pattern, entry.Path) }) {
			return nil
		}
		if slips := levenshtein.ComputeDistance(path.Base(readings[0]), path.Base(entry.Path)); slips < fewest {
			advice, fewest = fmt.Sprintf("did you mean %q?", entry.Path), slips
		}
	}
	return fmt.Errorf("--scope %q matches no file before or after the change: %s", given, advice)
}

func selects(pattern string, delta git.Delta) bool {
	return matches(pattern, delta.Old.Path) || matches(pattern, delta.New.Path)
}

// matches holds for the file itself, and for any folder above it.
func matches(pattern, file string) bool {
	literally := pattern == "." || file == pattern || strings.HasPrefix(file, pattern+"/")
	return file != "" && (literally || doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**/*", file))
}
