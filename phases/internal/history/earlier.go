package history

import (
	"slices"

	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Earlier returns what a new review must re-check, from the store and from what was posted.
// basis is the position among the stored reviews, from 1, of the one that it builds on.
func Earlier(journal work.Journal, q Question, posted work.Earlier) (earlier work.Earlier, basis int) {
	records := journal.Records()
	basis = len(records)
	// A second attempt at one review builds on what the first did, and not on the first's own findings.
	isRetry := basis > 0 && q.wasAskedBy(records[basis-1]) && !isWhole(records[basis-1].Review)
	if isRetry {
		basis = min(basis, records[basis-1].Basis)
	}
	for basis > 0 && records[basis-1].Review.Status != schema.Complete {
		basis--
	}
	if basis > 0 && continues(records[basis-1].Review.Subject, q.Subject) {
		earlier = leftBy(records[:basis])
	}
	if isRetry && posted.Head == q.Subject.Head {
		return earlier, basis
	}
	return withPosted(earlier, posted, records), basis
}

// leftBy is what stood in the last of the reviews, and what any of them found fixed.
func leftBy(records []schema.Record) work.Earlier {
	last := records[len(records)-1].Review
	earlier := work.Earlier{Head: last.Subject.Head, Thorough: !last.Run.Quick && len(last.Run.Scope) == 0}
	earlier.Standing = slices.DeleteFunc(slices.Clone(last.Findings), func(f schema.Finding) bool { return !f.Stands() })
	for _, record := range slices.Backward(records) {
		earlier.Closed = appendUnknown(earlier.Closed, record.Review.Fixed, earlier.Standing)
	}
	return earlier
}

// withPosted adds what was posted from another machine. The store knows better what became of its own findings.
func withPosted(earlier, posted work.Earlier, records []schema.Record) work.Earlier {
	if earlier.Head == "" {
		return posted
	}
	var settled []schema.Finding
	if slices.ContainsFunc(records, func(record schema.Record) bool { return record.Review.Subject.Head == posted.Head }) {
		for _, record := range records {
			settled = append(settled, record.Review.Findings...)
		}
	}
	earlier.Standing = appendUnknown(earlier.Standing, posted.Standing, settled)
	earlier.Closed = appendUnknown(nil, slices.Concat(earlier.Closed, posted.Closed), earlier.Standing)
	return earlier
}

// appendUnknown adds those of more whose ids are in neither of the other lists.
func appendUnknown(list, more, excluded []schema.Finding) []schema.Finding {
	for _, f := range more {
		same := func(other schema.Finding) bool { return other.ID == f.ID }
		if !slices.ContainsFunc(list, same) && !slices.ContainsFunc(excluded, same) {
			list = append(list, f)
		}
	}
	return list
}
