// Package refine turns what reviewers said into findings: placed by their
// quotes, merged, and named. It is pure.
package refine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"gh-review/phases/internal/similar"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Paths lists the files that Findings may need to place these sightings.
func Paths(sightings []work.Sighting) []string {
	var paths []string
	for _, sighting := range sightings {
		paths = append(paths, work.Spellings(sighting.Path)...)
	}
	return paths
}

// Findings refines the sightings. files holds those of Paths that exist.
func Findings(d work.Dossier, files map[string]work.File, sightings []work.Sighting) []schema.Finding {
	locator := newLocator(d, files)
	var reports []schema.Finding
	for _, sighting := range sightings {
		if sighting.Kind != schema.Formatting {
			reports = append(reports, locator.put(unplaced(sighting), sighting.Observation))
		}
	}
	findings := merge(reports)
	for i, f := range findings {
		findings[i].Chunk = d.ChunkOf(f.Path)
		// A critical claim gets its hearing first, however poorly it was made.
		if work.Unsupported(f) && f.Severity != schema.Critical {
			findings[i].Severity = schema.Suggestion
		}
	}
	identify(findings, d.Earlier)
	return findings
}

func unplaced(sighting work.Sighting) schema.Finding {
	f := schema.Finding{
		Path: sighting.Path, Side: sighting.Side, Kind: sighting.Kind, Severity: sighting.Severity, Confidence: sighting.Confidence,
		Claim: sighting.Claim, Why: sighting.Why, Evidence: strings.TrimSpace(sighting.Evidence), Fix: sighting.Fix,
		Quote: sighting.Quote, Replacement: sighting.Replacement, Rank: sighting.Rank,
		Ruling: schema.Unchecked, Prose: schema.NotProse, ReturnTo: schema.ToImplementation, History: schema.Fresh,
		Wordings: []schema.Wording{{
			Reviewer: sighting.Reviewer, Model: sighting.Model, Severity: sighting.Severity, Claim: sighting.Claim, Why: sighting.Why,
		}},
	}
	f.Verified = f.Evidence != ""
	if item := sighting.Item; item != nil {
		if f.Items, f.Criterion = []string{item.ID}, item.Criterion; !item.Kind.Generated() {
			f.Requirement = item.Claim
		}
	}
	if sighting.Certain {
		f.Ruling, f.Reason = schema.Confirmed, "Established without a model."
	}
	return work.Tallied(f)
}

// identify names each finding by its code, not by its words or line numbers, so
// that rewording, regrading and a rebase keep the name.
func identify(findings []schema.Finding, earlier work.Earlier) {
	slices.SortStableFunc(findings, func(a, b schema.Finding) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Claim, b.Claim))
	})
	recognise(findings, earlier)
	taken := map[string]bool{"": true}
	for _, f := range slices.Concat(earlier.Standing, earlier.Closed) {
		taken[f.ID] = true
	}
	for i, f := range findings {
		for ordinal := 0; f.History == schema.Fresh && taken[f.ID]; ordinal++ {
			f.ID = schema.Hash(f.Path, f.Symbol, similar.Squash(f.Quote+f.Requirement), strconv.Itoa(ordinal))[:10]
		}
		findings[i].ID, taken[f.ID] = f.ID, true
	}
}
