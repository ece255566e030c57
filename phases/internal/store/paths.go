// Package store keeps what a review produced, private to the user.
package store

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/cli/go-gh/v2/pkg/config"

	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Root is the store's folder.
func Root() string {
	if dir := os.Getenv("GH_REVIEW_STATE_DIR"); dir != "" {
		if absolute, err := filepath.Abs(dir); err == nil {
			return absolute
		}
	}
	return filepath.Join(config.StateDir(), "gh-review")
}

// CloneDir is where a repository is cached when the user has no clone of it at hand.
func CloneDir(repo work.Repository) string {
	return filepath.Join(cloneRoot(), strings.ToLower(filepath.Join(fileName(repo.Host), repo.Owner, repo.Name))+".git")
}

// repoDir is the folder of a repository's pull requests, or "" for no repository.
func repoDir(repo work.Repository) string {
	if repo.Name == "" {
		return ""
	}
	return filepath.Join(Root(), strings.ToLower(filepath.Join(fileName(repo.Host), repo.Owner, repo.Name)))
}

// localDir is the folder of a clone's local scopes.
func localDir(clone string) string { return filepath.Join(Root(), "local", shortHash(clone)) }

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9._-]+`)

// fileName makes a branch's name safe on every file system.
func fileName(name string) string {
	name = unsafeInName.ReplaceAllString(name, "-")
	return name[:min(len(name), 60)]
}

func shortHash(text string) string { return schema.Hash(text)[:8] }
