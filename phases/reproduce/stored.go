package reproduce

import (
	"context"
	"slices"
	"strings"
	"sync"

	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Outdated keeps the tests of earlier findings, and drops results that belong to another review.
func Outdated(earlier []schema.Finding) []schema.Finding {
	earlier = slices.Clone(earlier)
	for i, f := range earlier {
		earlier[i].Reproduction = nil
		if hasTest(f) {
			earlier[i].Reproduction = unrun(*f.Reproduction, "The test is from an earlier review: --reproduce runs it again.")
		}
	}
	return earlier
}

// Rerun runs the stored tests of the earlier findings. It asks no model.
func (t Tester) Rerun(ctx context.Context) []schema.Finding {
	earlier := slices.Clone(t.Dossier.Earlier.Standing)
	var all sync.WaitGroup
	for i, f := range earlier {
		if hasTest(f) {
			all.Go(func() { earlier[i].Reproduction = t.compare(ctx, *f.Reproduction) })
		}
	}
	all.Wait()
	return earlier
}

// Inherit gives the findings that were made again the tests that they had.
func Inherit(findings []schema.Finding, earlier work.Earlier) []schema.Finding {
	findings = slices.Clone(findings)
	for _, before := range earlier.Standing {
		if at := slices.IndexFunc(findings, func(f schema.Finding) bool { return f.ID == before.ID }); at >= 0 {
			findings[at].Reproduction = before.Reproduction
		}
	}
	return findings
}

// WorthRetrying reports whether a test failed to run for a reason that may be gone, such as a missing dependency.
func WorthRetrying(review schema.Review) bool {
	return slices.ContainsFunc(review.Findings, func(f schema.Finding) bool {
		r := f.Reproduction
		return f.Stands() && r != nil && r.Result == schema.NotRun && (hasTest(f) || strings.HasPrefix(r.Reason, noTest))
	})
}

func hasTest(f schema.Finding) bool { return f.Reproduction != nil && f.Reproduction.Content != "" }
