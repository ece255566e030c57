package refine

import (
	"slices"
	"strings"

	"gh-review/phases/internal/similar"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Recheck is the earlier findings, and what was learned about them at this revision.
type Recheck struct {
	Dossier work.Dossier
	Items   []schema.Item
}

// cleared returns why an earlier finding is gone, or "". Silence clears nothing
// but what a mechanical check, run again on the same file, would have repeated.
func (r Recheck) cleared(earlier schema.Finding) string {
	if at := slices.IndexFunc(r.Items, func(item schema.Item) bool { return item.Finding == earlier.ID }); at >= 0 {
		if r.Items[at].Result == schema.Pass {
			return r.Items[at].Evidence
		}
		return ""
	}
	if earlier.Mechanical() && !r.Dossier.Narrowed() {
		return "The mechanical check no longer finds it."
	}
	return ""
}

// Carry adds the earlier findings that are not cleared. One that was made again
// keeps its ruling, unless it comes with a new and graver claim.
func (r Recheck) Carry(findings []schema.Finding) []schema.Finding {
	findings = slices.Clone(findings)
	for _, earlier := range r.Dossier.Earlier.Standing {
		at := indexOf(findings, earlier.ID)
		switch {
		case r.cleared(earlier) != "":
		case at < 0:
			findings = append(findings, earlier)
		case (earlier.Ruling == schema.Confirmed || earlier.Triage.Decided) && findings[at].Ruling == schema.Unchecked && !escalates(findings[at], earlier):
			findings[at] = judgedAs(findings[at], earlier)
		}
	}
	return findings
}

func escalates(f, earlier schema.Finding) bool {
	heard := slices.ContainsFunc(earlier.Wordings, func(w schema.Wording) bool { return w.Claim == f.Claim })
	return !heard && !earlier.Triage.Regraded && !earlier.Severity.AtLeast(f.Severity)
}

func judgedAs(f, earlier schema.Finding) schema.Finding {
	f.Ruling, f.Reason, f.Severity, f.Kind = earlier.Ruling, earlier.Reason, earlier.Severity, earlier.Kind
	f.Prose, f.ReturnTo, f.Criterion, f.Requirement = earlier.Prose, earlier.ReturnTo, earlier.Criterion, earlier.Requirement
	if f.Triage = earlier.Triage; f.Triage.Edited {
		f.Claim, f.Why, f.Fix = earlier.Claim, earlier.Why, earlier.Fix
	}
	if earlier.Replacement == "" {
		f.Replacement, f.Applies = "", false // the adjudicator may have struck it
	}
	return f
}

// Settle runs after adjudication. It restores what a new ruling alone may not
// weaken, and lists the earlier findings that are gone, each with its reason.
func (r Recheck) Settle(findings []schema.Finding) (standing, fixed []schema.Finding) {
	standing = slices.Clone(findings)
	for _, earlier := range r.Dossier.Earlier.Standing {
		at, reason := indexOf(standing, earlier.ID), r.cleared(earlier)
		switch {
		case reason != "" && (at < 0 || !standing[at].Stands()):
			earlier.Reason, earlier.Blocking, earlier.Rule = reason, false, 0
			fixed = append(fixed, earlier)
		case at < 0:
			standing = append(standing, earlier)
		case reason == "" && earlier.Ruling == schema.Confirmed && !standing[at].Triage.Dropped && (standing[at].Ruling != schema.Confirmed || !standing[at].Severity.AtLeast(earlier.Severity)):
			standing[at] = judgedAs(standing[at], earlier)
		}
	}
	return standing, fixed
}

func indexOf(findings []schema.Finding, id string) int {
	return slices.IndexFunc(findings, func(f schema.Finding) bool { return f.ID == id })
}

// WithoutAfterthoughts drops new suggestions about code that the previous review saw and let pass.
// before holds the files as they were then.
func WithoutAfterthoughts(findings []schema.Finding, before map[string]string) []schema.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f schema.Finding) bool {
		afterthought := IsNewSuggestion(f) && !f.Blocking && len(f.Items) == 0 && !f.Mechanical()
		context := similar.Squash(strings.Join(f.Excerpt.Lines, ""))
		return afterthought && f.Side == schema.NewSide && context != "" && strings.Contains(similar.Squash(before[f.Path]), context)
	})
}

// IsNewSuggestion reports whether a finding is a suggestion that no earlier review made.
func IsNewSuggestion(f schema.Finding) bool {
	return f.History == schema.Fresh && f.Severity == schema.Suggestion
}
