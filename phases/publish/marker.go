package publish

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gh-review/schema"
)

// Markers stay on GitHub for ever. Fields may be added to them, and never
// removed or given another meaning; docs/posting.md describes the format.
const markerVersion = 1

// maxListed keeps a marker to a fraction of the body that it ends.
const maxListed = 500

// reviewMarker ends the body of each review that we post.
type reviewMarker struct {
	Head     string          `json:"head"`
	Verdict  schema.Verdict  `json:"verdict"`
	Event    string          `json:"event"`
	Digest   string          `json:"digest"`
	Findings []findingMarker `json:"findings"`
	Unlisted int             `json:"unlisted,omitempty"`
}

// findingMarker ends each inline comment, and lists a finding in a reviewMarker.
type findingMarker struct {
	ID string `json:"id"`
}

func markReview(review schema.Review, event string) string {
	marker := reviewMarker{Head: review.Subject.Head, Verdict: review.Verdict, Event: event, Digest: digest(review), Findings: []findingMarker{}}
	for _, finding := range review.Findings {
		switch {
		case !finding.Stands():
		case len(marker.Findings) < maxListed:
			marker.Findings = append(marker.Findings, findingMarker{finding.ID})
		default:
			marker.Unlisted++
		}
	}
	return mark("review", marker)
}

func markFinding(finding schema.Finding) string { return mark("finding", findingMarker{finding.ID}) }

// mark returns the text to append to a body. encoding/json escapes angle
// brackets and line ends, so no value can close the comment.
func mark(kind string, payload any) string {
	data, _ := json.Marshal(payload) // strings and numbers cannot fail
	return fmt.Sprintf("\n\n<!-- gh-review:%s v%d %s -->", kind, markerVersion, data)
}

var reviewMarkerPattern = regexp.MustCompile(`(?:\A|\n)<!-- gh-review:review v[1-9]\d* (\{[^<>\n]*\}) -->\s*\z`)

// readReviewMarker accepts a marker only as the last line: anywhere else it is quoted text.
func readReviewMarker(body string) (reviewMarker, bool) {
	var marker reviewMarker
	match := reviewMarkerPattern.FindStringSubmatch(body)
	ok := match != nil && json.Unmarshal([]byte(match[1]), &marker) == nil
	return marker, ok
}

// digest identifies a result by what it decided. Wording, cost and order are
// left out, because they differ between two runs that found the same.
func digest(review schema.Review) string {
	facts := []string{"head " + review.Subject.Head, "merge_base " + review.Subject.MergeBase, "verdict " + string(review.Verdict)}
	for _, finding := range review.Findings {
		if finding.Stands() {
			facts = append(facts, fmt.Sprintf("finding %s %s %t", finding.ID, finding.Severity, finding.Blocking))
		}
	}
	slices.Sort(facts)
	sum := sha256.Sum256([]byte(strings.Join(facts, "\n")))
	return hex.EncodeToString(sum[:8])
}
