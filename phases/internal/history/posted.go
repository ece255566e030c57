package history

import (
	"slices"

	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// withPosted adds what was posted from another machine. The store knows better what became of its own findings.
func withPosted(earlier, posted work.Earlier, records []schema.Record) work.Earlier {
	if earlier.Head == "" {
		return posted
	}
	var since []schema.Record // the reviews of the posted head, and later ones
	if at := slices.IndexFunc(records, func(r schema.Record) bool { return r.Review.Subject.Head == posted.Head }); at >= 0 {
		since = records[at:]
	}
	for _, f := range posted.Standing {
		if !slices.ContainsFunc(since, func(r schema.Record) bool { return hasWeighed(r.Review, f) }) {
			earlier.Standing = withGraver(earlier.Standing, f)
		}
	}
	earlier.Closed = appendUnknown(nil, slices.Concat(earlier.Closed, posted.Closed), earlier.Standing)
	return earlier
}

// withNews notes what has happened on GitHub that the newest stored review does not know of:
// another machine posted a serious finding, or a person reopened the thread that had settled one.
func withNews(earlier work.Earlier, posted work.Posted, newest schema.Review) work.Earlier {
	for _, f := range posted.Earlier.Standing {
		stands := slices.ContainsFunc(earlier.Standing, func(other schema.Finding) bool { return other.ID == f.ID })
		earlier.HasNews = earlier.HasNews || stands && f.Serious() && !hasWeighed(newest, f)
	}
	for _, f := range newest.Findings {
		if f.Triage.Dropped && f.Triage.By != "" && slices.Contains(posted.Undecided, f.ID) {
			f.Ruling, f.Reason, f.Triage = schema.Unchecked, "", schema.Triage{}
			earlier.Standing, earlier.HasNews = withGraver(earlier.Standing, f), true
		}
	}
	return earlier
}

// hasWeighed reports whether a review has dealt with a finding at its grade, whatever it made of it.
func hasWeighed(review schema.Review, f schema.Finding) bool {
	reported := slices.ContainsFunc(review.Reports, func(r schema.Report) bool {
		return (r.Finding == f.ID || r.ID == f.ID) && r.Severity.AtLeast(f.Severity)
	})
	return reported || slices.ContainsFunc(slices.Concat(review.Findings, review.Fixed), func(known schema.Finding) bool {
		worded := slices.ContainsFunc(known.Wordings, func(w schema.Wording) bool { return w.Severity.AtLeast(f.Severity) })
		return known.ID == f.ID && (worded || known.Severity.AtLeast(f.Severity))
	})
}

// withGraver adds a finding, or puts it in the place of a milder one with its id.
func withGraver(findings []schema.Finding, f schema.Finding) []schema.Finding {
	findings = slices.Clone(findings)
	at := slices.IndexFunc(findings, func(other schema.Finding) bool { return other.ID == f.ID })
	if at < 0 {
		return append(findings, f)
	}
	if !findings[at].Severity.AtLeast(f.Severity) {
		findings[at] = f
	}
	return findings
}
