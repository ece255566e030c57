package prompts

import (
	"io/fs"
	"strings"
	"testing"
)

func TestBuiltInRulesAreShort(t *testing.T) {
	names, _ := fs.Glob(files, "[pc]*s/*.md")
	if len(names) != 15 {
		t.Fatalf("found %q", names)
	}
	for _, name := range names {
		rule := Text(strings.TrimSuffix(name, ".md"))
		if lines := strings.Count(rule, "\n"); len(rule) >= 800 || lines < 5 || lines > 8 {
			t.Errorf("%s has %d bytes in %d lines", name, len(rule), lines)
		}
	}
}
