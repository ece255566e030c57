package config

import (
	"context"
	"io/fs"
	"os"
	"path"
	"strings"

	"gh-review/phases/internal/diff"
	"gh-review/phases/internal/secret"
	"gh-review/phases/internal/work"
)

// Tree is where settings and rules are read from: a revision or a folder.
type Tree interface {
	// Read returns the text of those paths that are readable text files.
	Read(ctx context.Context, paths ...string) (map[string]string, error)
	// Under lists the files below a folder.
	Under(dir string) []string
}

// Revision is a tree in git. A link is followed if it leads to a file of the same revision.
type Revision struct{ *diff.Snapshot }

func (r Revision) Read(ctx context.Context, paths ...string) (map[string]string, error) {
	const longestLink = 4096
	texts, err := r.Snapshot.Read(ctx, paths...)
	if err != nil {
		return nil, err
	}
	for _, name := range paths {
		entry, _ := r.Entry(name)
		if entry.Mode != work.SymlinkMode {
			continue
		}
		link, err := r.Repo.Peek(ctx, entry.ID, longestLink)
		if err != nil {
			return nil, err
		}
		target, err := r.Snapshot.Read(ctx, path.Join(path.Dir(name), string(link)))
		if err != nil {
			return nil, err
		}
		for _, text := range target {
			texts[name] = text
		}
	}
	return texts, nil
}

func (r Revision) Under(dir string) []string {
	var paths []string
	for _, entry := range r.Entries {
		if strings.HasPrefix(entry.Path, dir+"/") {
			paths = append(paths, entry.Path)
		}
	}
	return paths
}

// Folder is a tree on disk. No link leads out of it.
type Folder string

func (f Folder) Read(_ context.Context, paths ...string) (map[string]string, error) {
	root, err := os.OpenRoot(string(f))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	texts := map[string]string{}
	for _, name := range paths {
		if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > diff.MaxFileBytes {
			continue
		}
		content, err := root.ReadFile(name)
		if err != nil {
			return nil, err
		}
		texts[name] = secret.Mask(diff.Decode(content))
	}
	return texts, nil
}

func (f Folder) Under(dir string) []string {
	var paths []string
	_ = fs.WalkDir(os.DirFS(string(f)), dir, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, name)
		}
		return nil // a folder that is not there holds no files
	})
	return paths
}

// Ancestors lists the folders that hold a file, from the nearest to ".".
func Ancestors(file string) []string {
	dirs := []string{path.Dir(file)}
	for dir := dirs[0]; dir != path.Dir(dir); dir = path.Dir(dir) {
		dirs = append(dirs, path.Dir(dir))
	}
	return dirs
}
