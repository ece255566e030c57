package model

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestUnused(t *testing.T) {
	// A step is "call", "remove FILE", "touch FILE" or "write FILE CONTENT".
	for _, tc := range []struct {
		name  string
		steps []string
		want  string // the one reply that is reported
	}{
		{"used", []string{"write review.txt a", "call"}, ""},
		{"used, then replaced and used", []string{"write review.txt a", "call", "write review.txt b", "call"}, ""},
		{"used, then removed", []string{"write review.txt a", "call", "remove review.txt"}, ""},
		{"shadowed for one call only", []string{"write review.txt a", "write review.1.txt b", "call", "call"}, ""},
		{"the key is no reply", []string{"write key k"}, ""},
		{"used quirks", []string{"write quirks/m.json {}", "call"}, ""},
		{"misspelt", []string{"write reveiw.txt a", "call"}, `reveiw.txt: "a"`},
		{"wrong extension", []string{"write review.text a", "call"}, `review.text: "a"`},
		{"shadowed", []string{"write review.txt a", "write review.logic.txt b", "call"}, `review.txt: "a"`},
		{"for a request that never came", []string{"write review.2.txt a", "call"}, `review.2.txt: "a"`},
		{"replaced before use", []string{"write review.txt a", "write review.txt b", "call"}, `review.txt: "a"`},
		{"replaced after use", []string{"write review.txt a", "call", "write review.txt b"}, `review.txt: "b"`},
		{"written again after use", []string{"write review.txt a", "call", "touch review.txt"}, `review.txt: "a"`},
		{"removed before use", []string{"write review.txt a", "remove review.txt", "call"}, `review.txt: "a"`},
		{"quirks of another model", []string{"write quirks/other.json {}", "call"}, `quirks/other.json: "{}"`},
		{"behind a quirk", []string{`write quirks/m.json {"always":{}}`, "write review.txt a", "call"}, `review.txt: "a"`},
	} {
		t.Run(tc.name, func(t *testing.T) {
			s := New(t.TempDir())
			must(t, os.Mkdir(filepath.Join(s.dir, "quirks"), 0o755))
			for _, step := range tc.steps {
				take(t, s, strings.Fields(step))
				must(t, s.Notice())
			}
			var got string
			if err := s.Unused(); err != nil {
				got = strings.TrimPrefix(err.Error(), "no call used the reply ")
			}
			if got != tc.want {
				t.Errorf("got %s, want %s", got, tc.want)
			}
		})
	}
}

func take(t *testing.T, s *Server, step []string) {
	t.Helper()
	switch step[0] {
	case "call":
		content(s, "review/T1/logic", "findings", "a change")
	case "write":
		write(t, s, step[1], step[2])
	case "touch":
		must(t, os.Chtimes(filepath.Join(s.dir, step[1]), time.Time{}, time.Unix(1, 0)))
	case "remove":
		must(t, os.Remove(filepath.Join(s.dir, step[1])))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
