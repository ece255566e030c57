package publish

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"gh-review/phases/internal/github"
	"gh-review/schema"
)

// Reviews that end like this are on GitHub. Never edit it to make a test pass.
const storedV1 = `<!-- gh-review:review v1 {"head":"abc","verdict":"reject","event":"COMMENT","digest":"6a0f49483a1336a1","findings":[{"id":"f1to1"}]} -->`

func TestMarkerFormatIsStable(t *testing.T) {
	review := schema.Review{Verdict: schema.Reject, Subject: schema.Subject{Head: "abc", MergeBase: "def"},
		Findings: []schema.Finding{finding(1, 1), finding(2, 2, refuted)}}
	if got := markReview(review, github.Comment); got != "\n\n"+storedV1 {
		t.Errorf("got %s", got)
	}
}

func TestMarkerCountsOnlyAsTheLastLine(t *testing.T) {
	for body, want := range map[string]bool{
		"Text\n\n" + storedV1:                                    true,
		"Edited\r\n" + storedV1 + "\r\n":                         true,
		storedV1 + "\nText":                                      false,
		"> " + storedV1:                                          false,
		"<!-- gh-review:review v1 {x} -->":                       false,
		strings.Replace(storedV1, "v1 {", `v2 {"later":[1],`, 1): true,
	} {
		if marker, ok := readReviewMarker(body); ok != want || ok && marker.Head != "abc" {
			t.Errorf("%q: got %+v, %t", body, marker, ok)
		}
	}
}

func TestNoValueEscapesItsMarker(t *testing.T) {
	text := rapid.StringMatching(`(-->|<!--|\n|"|\}|.)*`)
	rapid.Check(t, func(t *rapid.T) {
		id := text.Draw(t, "id")
		marker := markReview(schema.Review{Verdict: schema.Reject, Findings: []schema.Finding{{ID: id}}}, github.Comment)
		read, ok := readReviewMarker(text.Draw(t, "body") + marker)
		if !ok || read.Findings[0].ID != id || strings.Count(marker, "-->") != 1 {
			t.Fatalf("read %+v from %s", read, marker)
		}
	})
}
