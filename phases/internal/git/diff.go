package git

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Delta is one file before and after a change.
type Delta struct {
	Old, New Entry
	// Filter names the filter that stands between the file on disk and what git would store.
	Filter string
}

// Deltas lists the files that differ between two revisions, with renames paired.
func (r *Repo) Deltas(ctx context.Context, from, to string) ([]Delta, error) {
	fields, err := r.git("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "-M", "-l1000", "--ignore-submodules=none", from, to).fields(ctx)
	if err != nil {
		return nil, err
	}
	var deltas []Delta
	for len(fields) >= 2 {
		about := strings.Fields(fields[0][1:]) // :OLDMODE NEWMODE OLDID NEWID STATUS
		delta := Delta{Old: Entry{fields[1], about[0], about[2]}, New: Entry{fields[1], about[1], about[3]}}
		fields = fields[2:]
		switch about[4][0] {
		case 'A':
			delta.Old = Entry{}
		case 'D':
			delta.New = Entry{}
		case 'R':
			delta.New.Path, fields = fields[0], fields[1:]
		}
		deltas = append(deltas, delta)
	}
	return deltas, nil
}

// Text is one side of a comparison: a blob, or else the given content.
type Text struct {
	ID      string
	Content string
}

// Patch compares pairs of texts and hands the unified diff to read. Each pair
// appears as a file named by its index, so no real name or attribute takes part.
func (r *Repo) Patch(ctx context.Context, pairs [][2]Text, read func(io.Reader) error) error {
	_, err := temporary(func(objects string) (struct{}, error) {
		return struct{}{}, r.patchIn(ctx, objects, pairs, read)
	})
	return err
}

func (r *Repo) patchIn(ctx context.Context, objects string, pairs [][2]Text, read func(io.Reader) error) error {
	scratch, err := r.scratchObjects(objects)
	if err != nil {
		return err
	}
	var listings [2]strings.Builder
	for i, pair := range pairs {
		for side, text := range pair {
			if text.ID == "" && text.Content != "" {
				if text.ID, err = r.git("hash-object", "-w", "--stdin").with(scratch).input(text.Content).text(ctx); err != nil {
					return err
				}
			}
			if text.ID != "" {
				fmt.Fprintf(&listings[side], "100644 blob %s\t%d\n", text.ID, i)
			}
		}
	}
	var trees [2]string
	for side := range trees {
		if trees[side], err = r.git("mktree", "--missing").with(scratch).input(listings[side].String()).text(ctx); err != nil {
			return err
		}
	}
	return r.git("diff-tree", "--patch", "--text", "--no-renames", "--no-ext-diff", "--no-textconv", "--no-color",
		"--unified=3", "--inter-hunk-context=0", "--diff-algorithm=myers", "--indent-heuristic",
		"--src-prefix=a/", "--dst-prefix=b/", trees[0], trees[1]).with(scratch).stream(ctx, read)
}

// scratchObjects makes dir an object store on top of the repository's, and
// returns the variable that selects it. What git writes there leaves no trace.
func (r *Repo) scratchObjects(dir string) (string, error) {
	info := filepath.Join(dir, "info")
	if err := os.Mkdir(info, 0o700); err != nil {
		return "", err
	}
	return "GIT_OBJECT_DIRECTORY=" + dir, os.WriteFile(filepath.Join(info, "alternates"), []byte(r.objects+"\n"), 0o600)
}
