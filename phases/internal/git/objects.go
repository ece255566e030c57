package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// Entry is a file in a tree. The zero value is a file that does not exist.
type Entry struct {
	Path, Mode, ID string
}

// Entries lists every file of a revision.
func (r *Repo) Entries(ctx context.Context, revision string) ([]Entry, error) {
	records, err := r.git("ls-tree", "-r", "-z", "--full-tree", revision).fields(ctx)
	entries := make([]Entry, 0, len(records))
	for _, record := range records {
		about, path, _ := strings.Cut(record, "\t")
		mode, _, _ := strings.Cut(about, " ")
		entries = append(entries, Entry{path, mode, about[strings.LastIndexByte(about, ' ')+1:]})
	}
	return entries, err
}

// Sizes returns the size of each blob.
func (r *Repo) Sizes(ctx context.Context, ids []string) (map[string]int, error) {
	sizes := map[string]int{}
	if len(ids) == 0 {
		return sizes, nil
	}
	out, err := r.git("cat-file", "--batch-check").input(strings.Join(ids, "\n") + "\n").raw(ctx)
	if err != nil {
		return nil, err
	}
	for header := range strings.Lines(out) {
		id, size, err := parseHeader(header)
		if err != nil {
			return nil, err
		}
		sizes[id] = size
	}
	return sizes, nil
}

// ReadBlobs passes each blob to use, in order. A blob longer than limit is passed as nil.
func (r *Repo) ReadBlobs(ctx context.Context, ids []string, limit int, use func(id string, content []byte) error) error {
	if len(ids) == 0 {
		return nil
	}
	return r.git("cat-file", "--batch", "--buffer").input(strings.Join(ids, "\n")+"\n").stream(ctx, func(stdout io.Reader) error {
		reader := bufio.NewReaderSize(stdout, 64<<10)
		for range ids {
			header, err := reader.ReadString('\n')
			if err != nil {
				return err
			}
			id, size, err := parseHeader(header)
			if err != nil {
				return err
			}
			var content []byte
			if size <= limit {
				content = make([]byte, size)
			}
			if _, err := io.ReadFull(reader, content); err != nil {
				return err
			}
			if _, err := reader.Discard(size - len(content) + len("\n")); err != nil {
				return err
			}
			if err := use(id, content); err != nil {
				return err
			}
		}
		return nil
	})
}

// Peek returns the start of a blob without reading the rest.
func (r *Repo) Peek(ctx context.Context, id string, length int) ([]byte, error) {
	enough := errors.New("read enough")
	var start []byte
	err := r.git("cat-file", "blob", id).stream(ctx, func(stdout io.Reader) (err error) {
		if start, err = io.ReadAll(io.LimitReader(stdout, int64(length))); err != nil {
			return err
		}
		return enough
	})
	if errors.Is(err, enough) {
		return start, nil
	}
	return nil, err
}

func parseHeader(header string) (id string, size int, err error) {
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return "", 0, fmt.Errorf("git cannot read object %s: check the clone with `git fsck`", strings.TrimSpace(header))
	}
	size, err = strconv.Atoi(fields[2])
	return fields[0], size, err
}
