// Package verdict turns findings and gaps into a verdict. It is pure: docs/verdicts.md
// lists the same rules in the same order.
package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"gh-review/schema"
)

// Decide returns the review with its status, verdict, reason, blockers and confidence.
func Decide(review schema.Review) schema.Review {
	review.Findings = weigh(review.Findings, review.Run.Threshold)
	review.Coverage.Gaps = withEffects(review.Coverage.Gaps)
	review.Confidence.Score = confidence(review)
	review.Verdict, review.Reason = decide(review)
	review.Status = schema.Complete
	if review.Verdict == schema.NoVerdict {
		review.Status = schema.Incomplete
	}
	return review
}

// Withhold returns the review with no verdict, for a run that is not entitled to one.
func Withhold(review schema.Review, status schema.Status, reason string) schema.Review {
	review.Status, review.Verdict, review.Reason, review.Confidence.Score = status, schema.NoVerdict, reason, 0
	return review
}

func decide(r schema.Review) (schema.Verdict, string) {
	if n := count(r.Findings, func(f schema.Finding) bool { return f.Blocking }); n > 0 {
		return schema.Reject, fmt.Sprintf("%s at the threshold (%s)", schema.Count(n, "confirmed defect"), r.Run.Threshold)
	}
	if cause := Obstacle(r); cause != "" {
		return schema.NoVerdict, cause
	}
	if cause := firstGap(r, schema.AddsCaveat); cause != "" {
		return schema.ApproveWithCaveat, cause
	}
	if count(r.Findings, func(f schema.Finding) bool { return f.Ruling == schema.Uncertain && f.Severity == schema.Critical }) > 0 {
		return schema.ApproveWithCaveat, "a critical finding could be neither confirmed nor ruled out"
	}
	if count(r.Findings, schema.Finding.Stands) > 0 {
		return schema.ApproveWithNotes, fmt.Sprintf("nothing confirmed at the %s threshold", r.Run.Threshold)
	}
	return schema.Approve, "no defect found"
}

// weigh marks the findings that block, and puts the worst first.
func weigh(findings []schema.Finding, threshold schema.Severity) []schema.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i].Blocking = f.Ruling == schema.Confirmed && f.Severity.AtLeast(threshold)
	}
	slices.SortFunc(findings, func(a, b schema.Finding) int {
		return cmp.Or(first(a.Blocking, b.Blocking), first(a.Stands(), b.Stands()), cmp.Compare(a.Severity.Rank(), b.Severity.Rank()),
			cmp.Compare(b.Votes, a.Votes), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.ID, b.ID))
	})
	return findings
}

// first orders true before false.
func first(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

func count[T any](items []T, counts func(T) bool) int {
	n := 0
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}
