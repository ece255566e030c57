package git

import (
	"context"
	"path/filepath"
)

// Hooks is the folder in which git looks for a repository's hooks.
type Hooks struct {
	Dir    string
	Shared bool // by all of the user's repositories
}

// Hooks follows core.hooksPath, as git does.
func (r *Repo) Hooks(ctx context.Context) (Hooks, error) {
	fields, err := r.git("config", "-z", "--show-scope", "--type=path", "--get-all", "core.hooksPath").fields(ctx)
	// Each value follows its scope. The last pair is our own, from pinnedSettings.
	if err != nil || len(fields) < 4 {
		return Hooks{Dir: filepath.Join(r.CommonDir, "hooks")}, err
	}
	scope := fields[len(fields)-4]
	dir := fields[len(fields)-3]
	if !filepath.IsAbs(dir) {
		return Hooks{Dir: filepath.Join(r.Root, dir)}, nil
	}
	return Hooks{Dir: dir, Shared: scope == "global" || scope == "system"}, nil
}
