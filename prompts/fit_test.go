package prompts

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"gh-review/schema"
)

func TestFitRulesPrefersCodeToWorkflow(t *testing.T) {
	filler := strings.Repeat("A line of ten words or so, give or take.\n", 60)
	fitted := fitRules([]schema.Rule{
		{Kind: schema.ReviewRule, Text: "# Releases\n" + filler},
		{Kind: schema.GeneralRule, Text: "## Build\n```\n# style\n```\n" + filler + "## History\n" + filler + "## Code style\n" + filler},
	})
	if fitted[0].Cut != nil || !slices.Equal(fitted[1].Cut, []string{"Build", "the end of History"}) {
		t.Errorf("cut %q and %q", fitted[0].Cut, fitted[1].Cut)
	}
	if size := len(fitted[0].Text + fitted[1].Text); size > repositoryRuleBytes {
		t.Errorf("kept %d bytes", size)
	}
}

func TestBuiltInRulesAreShort(t *testing.T) {
	names, _ := fs.Glob(files, "[pc]*s/*.md")
	if len(names) != 15 {
		t.Fatalf("found %q", names)
	}
	for _, name := range names {
		rule := BuiltIn(strings.TrimSuffix(name, ".md"))
		if lines := strings.Count(rule, "\n"); len(rule) >= 800 || lines < 5 || lines > 8 {
			t.Errorf("%s has %d bytes in %d lines", name, len(rule), lines)
		}
	}
}
