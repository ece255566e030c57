package render

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gh-review/schema"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func golden(t *testing.T, file, got string) {
	t.Helper()
	path := filepath.Join("..", "..", "..", "testdata", "golden", file)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got != string(want) {
		t.Errorf("%s differs; run with -update to accept:\n%s", file, got)
	}
}

func TestGolden(t *testing.T) {
	for label, review := range samples() {
		golden(t, label+".md", Markdown(review))
		golden(t, label+".txt", Terminal(review, Style{Width: 80}))
	}
	golden(t, "reject-piped-verbose.txt", Terminal(rejectedReview(), Style{Color: true, Verbose: true}))
	golden(t, "reject-body.md", ReviewBody(rejectedReview(), BodyOptions{Inline: map[string]bool{"a1": true}, Notice: "Posted as a comment: this is your own pull request."}))
	golden(t, "comment.md", Comment(blocker(), 0))
}

func TestCleanReviewFitsInTenLines(t *testing.T) {
	review := cleanReview()
	review.Run.Models.OneFamily = true
	if got := Terminal(review, Style{Width: 80}); strings.Count(got, "\n") > 10 {
		t.Errorf("too long:\n%s", got)
	}
}

func TestOnlyACompleteReviewApproves(t *testing.T) {
	for _, status := range []schema.Status{schema.Incomplete, schema.Stale, schema.Empty, schema.Planned, schema.Mechanical, ""} {
		review := cleanReview()
		review.Status = status
		if got := Markdown(review); strings.Contains(got, "APPROVE") || strings.Contains(got, "No findings") {
			t.Errorf("status %q reads as an approval:\n%s", status, got)
		}
	}
}

func TestConfidenceWarnings(t *testing.T) {
	for score, want := range map[int]string{80: "80/100 ·", 79: "check the findings", 60: "check the findings", 59: "manual review"} {
		review := cleanReview()
		review.Confidence.Score = score
		if got := Terminal(review, Style{}); !strings.Contains(got, want) {
			t.Errorf("score %d lacks %q:\n%s", score, want, got)
		}
	}
}

func TestManySuggestionsAreACount(t *testing.T) {
	review := cleanReview()
	for range 3 {
		review.Findings = append(review.Findings, schema.Finding{Severity: schema.Suggestion, Claim: "a nit"})
	}
	for verbose, want := range map[bool]int{false: 0, true: 3} {
		if got := Terminal(review, Style{Verbose: verbose}); strings.Count(got, "a nit") != want {
			t.Errorf("verbose %v: want %d listed:\n%s", verbose, want, got)
		}
	}
}

func TestBodyStaysWithinItsLimit(t *testing.T) {
	review := rejectedReview()
	review.Findings = nil
	for range 200 {
		f := blocker()
		f.Why = strings.Repeat("é", 35000)
		review.Findings = append(review.Findings, f)
	}
	for limit, want := range map[int]string{
		65000: "findings and the collapsed details", 350: "everything but this summary", 150: "the report", 20: "REJECT",
	} {
		got := ReviewBody(review, BodyOptions{Limit: limit})
		if len(got) > limit || !strings.HasPrefix(got, "**REJECT**") || !strings.Contains(got, want) {
			t.Errorf("limit %d: got %d bytes, want %q:\n%.400s", limit, len(got), want, got)
		}
		if shown := strings.Count(got, "**Why:**"); shown > 0 && !strings.Contains(got, fmt.Sprintf("limit: %d findings", 200-shown)) {
			t.Errorf("%d findings are shown, but the note does not count the rest", shown)
		}
	}
}

func TestBodyHasNoLocalPaths(t *testing.T) {
	review := cleanReview()
	review.Coverage.Gaps = []schema.Gap{{Detail: `open /home/maintainer/x: denied, as is "C:\Users\maintainer\x"; orders/list.go is unread`}}
	review.Run.Notes = []string{"kept in " + review.Artifacts}
	review.Run.Models.First = "llamacpp:/home/maintainer/model.gguf"
	if got := ReviewBody(review, BodyOptions{}); strings.Contains(got, "maintainer") || !strings.Contains(got, "orders/list.go is unread") {
		t.Errorf("got:\n%s", got)
	}
	if !strings.Contains(review.Coverage.Gaps[0].Detail, "/home") {
		t.Error("the caller's review was changed")
	}
}

func TestCommentWithholdsASuggestion(t *testing.T) {
	for why, change := range map[string]func(*schema.Finding){
		"does not apply":    func(f *schema.Finding) { f.Applies = false },
		"old side":          func(f *schema.Finding) { f.Side = schema.OldSide },
		"holds a marker":    func(f *schema.Finding) { f.Replacement += " <!-- x -->" },
		"reorders its text": func(f *schema.Finding) { f.Replacement += "\u202e" },
		"named like one":    func(f *schema.Finding) { f.Applies, f.Path = false, "a.suggestion" },
	} {
		f := blocker()
		change(&f)
		if got := Comment(f, 0); strings.Contains(got, "```suggestion") || !strings.Contains(got, "end := min(") {
			t.Errorf("%s: want plain code:\n%s", why, got)
		}
	}
}

func TestCommentStaysWithinItsLimit(t *testing.T) {
	f := blocker()
	f.Replacement = strings.Repeat("x\n", 40000)
	for _, limit := range []int{65000, 300, 150} {
		if got := Comment(f, limit); len(got) > limit || !strings.Contains(got, "Left out") || strings.Contains(got, "```") {
			t.Errorf("limit %d: got %d bytes:\n%.400s", limit, len(got), got)
		}
	}
}

func TestProseInMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"call `a[i]` *now*":      "call `a[i]` \\*now\\*",
		"``a`b`` and a lone `":   "`` a`b `` and a lone \\`",
		"ask @team, see #12.":    "ask `@team`, see `#12`.",
		"(https://example.com).": "(`https://example.com`).",
		"1. first":               `1\. first`,
	} {
		if got := prose(text).markdown(); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
