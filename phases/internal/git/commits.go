package git

import (
	"context"
	"strings"
)

// Has reports whether an object is in the repository.
func (r *Repo) Has(ctx context.Context, id string) bool {
	return r.git("cat-file", "-e", "--end-of-options", id).run(ctx) == nil
}

// IsAncestor reports whether one commit is known to lead to another.
func (r *Repo) IsAncestor(ctx context.Context, old, current string) bool {
	return r.git("merge-base", "--is-ancestor", "--end-of-options", old, current).run(ctx) == nil
}

// Step is a commit with the files that it changed and the words of one of its trailers.
type Step struct {
	ID      string
	Paths   []string
	Trailer []string
}

// Steps returns the commits that the revisions select, oldest first. A merge is compared with its first parent.
func (r *Repo) Steps(ctx context.Context, trailer string, revisions ...string) ([]Step, error) {
	args := []string{
		"log", "-z", "--reverse", "--topo-order", "--raw", "--root", "--no-renames", "--no-relative", "--diff-merges=first-parent",
		"--ignore-submodules=none", "--format=%H %(trailers:key=" + trailer + ",valueonly,unfold,separator=%x20)", "--end-of-options",
	}
	fields, err := r.git(append(append(args, revisions...), "--")...).fields(ctx)
	var steps []Step
	for i := 0; i < len(fields); i++ {
		switch words := strings.Fields(strings.ReplaceAll(fields[i], ",", " ")); {
		case len(words) == 0:
		case !strings.HasPrefix(words[0], ":"):
			steps = append(steps, Step{ID: words[0], Trailer: words[1:]})
		case i+1 < len(fields): // the modes and ids of the file that the next field names
			i++
			steps[len(steps)-1].Paths = append(steps[len(steps)-1].Paths, fields[i])
		}
	}
	return steps, err
}
