package git

import (
	"context"
	"math"
	"os"
	"path"
	"slices"
	"strings"
)

// Export writes a revision's files into a folder, exactly as they are stored. No hook or filter runs.
func (r *Repo) Export(ctx context.Context, revision string, into *os.Root) error {
	const executable, link, submodule = "100755", "120000", "160000"
	entries, err := r.Entries(ctx, revision)
	if err != nil {
		return err
	}
	entries = slices.DeleteFunc(entries, func(entry Entry) bool { return entry.Mode == submodule })
	var ids []string
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	return r.ReadBlobs(ctx, ids, math.MaxInt, func(_ string, content []byte) error {
		entry := entries[0]
		entries = entries[1:]
		if err := into.MkdirAll(path.Dir(entry.Path), 0o755); err != nil {
			return err
		}
		switch entry.Mode {
		case link:
			return into.Symlink(string(content), entry.Path)
		case executable:
			return into.WriteFile(entry.Path, content, 0o755)
		}
		return into.WriteFile(entry.Path, content, 0o644)
	})
}

// UntrackedFolders lists the outermost folders of the work tree that hold no tracked file, ignored ones too.
func (r *Repo) UntrackedFolders(ctx context.Context) ([]string, error) {
	paths, err := r.git("ls-files", "-z", "--others", "--directory").fields(ctx)
	var folders []string
	for _, name := range paths {
		if folder, isFolder := strings.CutSuffix(name, "/"); isFolder {
			folders = append(folders, folder)
		}
	}
	return folders, err
}
