package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gh-review/schema"
)

// progress opens a later review with what became of the problems.
func (r report) progress() line {
	if r.PreviousHead == "" || r.Status != schema.Complete {
		return nil
	}
	standing := func(h schema.History) int {
		return r.count(func(f schema.Finding) bool { return f.Serious() && f.History == h })
	}
	gone := r.goneProblems()
	fixed := len(only(gone, schema.Finding.Stands))
	changes := tally(
		counted{fixed, "fixed"}, counted{len(gone) - fixed, "no longer reported"},
		counted{standing(schema.StillOpen), "still open"}, counted{standing(schema.Returned), "back again"}, counted{standing(schema.Fresh), "new"},
	)
	if changes == "" {
		return nil
	}
	return join(": ", join(" ", plain("Since the review of"), commit(r.PreviousHead)), plain(changes))
}

func (r report) goneProblems() []schema.Finding {
	return only(r.Fixed, func(f schema.Finding) bool { return r.verbose || f.Blocking || f.Severity.AtLeast(schema.Important) })
}

func (r report) gone() []block {
	if r.Status != schema.Complete || r.Fix != nil {
		return nil // the fix loop lists its own
	}
	var fixed, others list
	for _, f := range r.goneProblems() {
		item := join(": ", name(f.Path), prose(f.Claim))
		if r.verbose {
			item = join(" ", item, prose(f.Reason).faded())
		}
		if f.Stands() {
			fixed = append(fixed, item)
		} else {
			others = append(others, item)
		}
	}
	return slices.Concat(section("These earlier problems are fixed", fixed.shortened()), section("No longer reported", others.shortened()), section("Dismissed", r.dismissed()))
}

// dismissed names who overruled what on GitHub. A reason that was given elsewhere is not published.
func (r report) dismissed() list {
	return each(only(r.Findings, func(f schema.Finding) bool { return f.Triage.By != "" }), func(f schema.Finding) line {
		who := join(": ", join(" ", plain("Dismissed by"), name(f.Triage.By)), prose(f.Triage.Reason))
		return join(" ", join(": ", name(f.Path), prose(f.Claim)), who)
	})
}

// Ruling is our answer to a reply in a finding's thread.
func Ruling(f schema.Finding, isLast bool) string {
	const longestReason = 4000
	reason := []rune(cmp.Or(strings.TrimSpace(f.Reason), f.Why))
	outcome, next := "This still stands.", "A maintainer can drop it by replying `/review dismiss REASON`."
	switch {
	case !f.Stands():
		outcome, next = "Withdrawn.", ""
	case !f.Blocking:
		outcome = "This still stands, and does not block merging."
	}
	if isLast {
		next += " Further replies here get no answer."
	}
	return writeMarkdown([]block{
		paragraph{join(" ", toned(bold, outcome), prose(string(reason[:min(len(reason), longestReason)])))},
		paragraph{join(" ", plain("Written by gh review, an AI code reviewer."), prose(next))},
	})
}

func (r report) age(f schema.Finding) line {
	if r.PreviousHead == "" {
		return nil
	}
	return plain(map[schema.History]string{schema.Fresh: "new", schema.StillOpen: "still open", schema.Returned: "back again"}[f.History])
}

type counted struct {
	n    int
	what string
}

// tally lists the counts that are not zero.
func tally(counts ...counted) string {
	var parts []string
	for _, c := range counts {
		if c.n > 0 {
			parts = append(parts, fmt.Sprint(c.n, " ", c.what))
		}
	}
	return strings.Join(parts, ", ")
}
