package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gh-review/phases/internal/english"
	"gh-review/schema"
)

// Confidence scores below these earn a warning.
const (
	doubtfulScore   = 80
	unreliableScore = 60
)

// summary is the first lines: the verdict, the counts, how far to trust them, and any triage.
func (r report) summary() []block {
	verdict := join(": ", r.outcome(), prose(r.Reason))
	switch r.Status {
	case schema.Empty:
		return []block{paragraph{verdict}}
	case schema.Planned:
		return []block{present(verdict, join(" · ", r.size(), r.revision()))}
	}
	return []block{present(verdict, join(" · ", r.counts(), r.revision()), join(" · ", r.confidence(), r.coverage()), r.triaged())}
}

func (r report) outcome() line {
	switch r.Status {
	case schema.Empty:
		return toned(bold, "NOTHING TO REVIEW")
	case schema.Planned:
		return toned(bold, "DRY RUN")
	case schema.Stale:
		return toned(caution, "STALE, NO VERDICT")
	case schema.Mechanical:
		if slices.ContainsFunc(r.Findings, func(f schema.Finding) bool { return f.Blocking }) {
			return toned(bad, "MECHANICAL CHECKS FAILED")
		}
		return toned(bold, "MECHANICAL CHECKS ONLY")
	}
	label := strings.ToUpper(words(r.Verdict))
	switch {
	case r.Status != schema.Complete || r.Verdict == schema.NoVerdict:
		return toned(caution, "INCOMPLETE, NO VERDICT")
	case r.Verdict == schema.Reject:
		return toned(bad, label)
	case r.Verdict == schema.ApproveWithCaveat:
		return toned(caution, label)
	}
	return toned(good, label)
}

func (r report) counts() line {
	var questions int
	graded := map[schema.Severity]int{}
	for _, f := range r.Findings {
		switch groupOf(f) {
		case rejected:
		case openQuestion:
			questions++
		default:
			graded[f.Severity]++
		}
	}
	var parts []line
	add := func(n int, text string) {
		if n > 0 {
			parts = append(parts, plain(text))
		}
	}
	add(graded[schema.Critical], fmt.Sprint(graded[schema.Critical], " critical"))
	add(graded[schema.Important], fmt.Sprint(graded[schema.Important], " important"))
	add(graded[schema.Suggestion], english.Count(graded[schema.Suggestion], "suggestion"))
	add(questions, english.Count(questions, "open question"))
	switch {
	case len(parts) > 0:
		return join(", ", parts...)
	case r.Status == schema.Complete:
		return plain("No findings")
	case r.Status == schema.Mechanical:
		return plain("No mechanical findings")
	}
	return plain("Not fully reviewed")
}

// revision names exactly what was reviewed.
func (r report) revision() line {
	const shortID = 7
	s := r.Subject
	target, head := Line(s.Name), Line(s.Head[:min(len(s.Head), shortID)])
	switch {
	case s.InProgress():
		return plain(words(s.Mode) + " changes").faded()
	case s.Number > 0:
		target = fmt.Sprint("#", s.Number)
	case strings.HasPrefix(s.Head, s.Name):
		target = ""
	}
	return join(" at ", name(target), plain(head)).faded()
}

func (r report) confidence() line {
	if r.Status == schema.Mechanical {
		return toned(caution, "No model read this change")
	}
	if r.Status != schema.Complete {
		return plain("No confidence score")
	}
	score := fmt.Sprintf("Confidence %d/100", r.Confidence.Score)
	switch {
	case r.Confidence.Score < unreliableScore:
		return toned(bad, score+", low: a manual review is advised")
	case r.Confidence.Score < doubtfulScore:
		return toned(caution, score+", check the findings")
	}
	return plain(score)
}

// coverage claims that files were reviewed only when there is a verdict to show for it.
func (r report) coverage() line {
	total, skipped := len(r.Files), len(r.skippedFiles())
	files := english.Count(total, "file") + " changed"
	switch {
	case r.Status != schema.Complete:
	case skipped > 0:
		files = fmt.Sprintf("%d of %s reviewed, %d skipped", total-skipped, english.Count(total, "file"), skipped)
	default:
		files = english.Count(total, "file") + " reviewed"
	}
	if n := len(r.Coverage.Gaps); n > 0 {
		return join(" · ", plain(files), toned(caution, english.Count(n, "gap")))
	}
	return plain(files)
}

// clean reports whether there is nothing for the reader to act on.
func (r report) clean() bool {
	return r.Status == schema.Complete && r.Verdict == schema.Approve && len(r.Coverage.Gaps) == 0
}

func (r report) overview() []block {
	if r.clean() {
		return []block{present(prose(r.Overview.Summary))}
	}
	return section("Overview", present(prose(r.Overview.Summary), r.risk()))
}

func (r report) risk() line { return labelled("Risk", prose(r.Overview.Risk)) }

func (r report) gaps() []block {
	var failed int
	for _, gap := range r.Coverage.Gaps {
		if gap.Kind == schema.ReviewerFailed {
			failed++
		}
	}
	var note paragraph
	if failed >= 2 {
		note = paragraph{join(" ", toned(caution, "Partial coverage:"), plain(english.Count(failed, "reviewer")+" failed, so defects may have been missed."))}
	}
	return section("Gaps", note, r.gapList().shortened())
}

// gapList puts first the gaps that cost the verdict, and gives each cause once.
func (r report) gapList() list {
	var fatal, rest []string
	steps := map[string][]string{}
	for _, gap := range r.Coverage.Gaps {
		cause := cmp.Or(gap.Detail, words(gap.Kind))
		if gap.Step != "" {
			steps[cause] = append(steps[cause], gap.Step)
		}
		if gap.Effect == schema.PreventsVerdict {
			fatal = append(fatal, cause)
		} else {
			rest = append(rest, cause)
		}
	}
	var causes list
	said := map[string]bool{}
	for _, cause := range slices.Concat(fatal, rest) {
		if !said[cause] && len(steps[cause]) > 0 {
			causes = append(causes, prose(english.Enumerate(steps[cause])+" failed: "+cause))
		} else if !said[cause] {
			causes = append(causes, prose(cause))
		}
		said[cause] = true
	}
	return causes
}

func (r report) footer() paragraph {
	if r.Status == schema.Empty || r.Status == schema.Mechanical {
		return nil
	}
	var family, cost line
	if r.Run.Models.OneFamily {
		family = toned(faint, "Only one model family reviews here; a second would catch different defects.")
	}
	switch {
	case r.Status == schema.Planned:
		cost = labelled("Estimate", usage(r.Run.Estimate))
	case r.Usage.Calls > 0:
		cost = usage(r.Usage).faded()
	}
	return present(family, cost)
}

func usage(u schema.Usage) line {
	tokens := rounded(u.InputTokens) + " tokens in"
	if u.CachedTokens > 0 {
		tokens += " (" + rounded(u.CachedTokens) + " cached)"
	}
	var cost string
	switch {
	case u.CostUSD == nil:
		cost = "cost unknown"
	case *u.CostUSD > 0 && *u.CostUSD < 0.01:
		cost = "under $0.01"
	default:
		cost = fmt.Sprintf("about $%.2f", *u.CostUSD)
	}
	return plain(fmt.Sprintf("%s · %s, %s out · %s", english.Count(u.Calls, "call"), tokens, rounded(u.OutputTokens), cost))
}
