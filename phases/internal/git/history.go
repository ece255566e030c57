package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// MergeBase returns the best common ancestor. It is "" if there is none, or if
// a shallow clone's history ends too early to be sure of it.
func (r *Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	base, err := optional(r.git("merge-base", a, b).text(ctx))
	cuts := r.shallowCommits()
	if base == "" || len(cuts) == 0 {
		return base, err
	}
	ends, err := r.git("rev-list", "--max-parents=0", a, b, "--not", base).text(ctx)
	if slices.ContainsFunc(strings.Fields(ends), func(id string) bool { return slices.Contains(cuts, id) }) {
		return "", err
	}
	return base, err
}

// Shallow reports whether part of the history is missing.
func (r *Repo) Shallow() bool { return len(r.shallowCommits()) > 0 }

func (r *Repo) shallowCommits() []string {
	data, _ := os.ReadFile(filepath.Join(r.CommonDir, "shallow")) // absent in a full clone
	return strings.Fields(string(data))
}

// FirstParent returns "" for a root commit. It reads the commit itself, because
// at the edge of a shallow clone every commit looks like a root.
func (r *Repo) FirstParent(ctx context.Context, commit string) (string, error) {
	object, err := r.git("cat-file", "commit", commit).raw(ctx)
	if lines := strings.SplitN(object, "\n", 3); len(lines) == 3 {
		if parent, ok := strings.CutPrefix(lines[1], "parent "); ok {
			return parent, err
		}
	}
	return "", err
}

// Message is a commit's id and what its author wrote.
type Message struct {
	ID, Subject, Body string
}

// Messages returns the newest commits that the revisions select.
func (r *Repo) Messages(ctx context.Context, limit int, revisions ...string) ([]Message, error) {
	args := slices.Concat([]string{"log", "-z", "--format=%H%n%s%n%b", "--max-count=" + strconv.Itoa(limit)}, revisions, []string{"--"})
	records, err := r.git(args...).fields(ctx)
	var messages []Message
	for _, record := range records {
		if parts := strings.SplitN(record, "\n", 3); len(parts) == 3 {
			messages = append(messages, Message{parts[0], parts[1], strings.TrimSpace(parts[2])})
		}
	}
	return messages, err
}
