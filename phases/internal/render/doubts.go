package render

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gh-review/phases/internal/english"
	"gh-review/schema"
)

// doubts is what was not read or could not be settled. No form of the report leaves it out.
func (r report) doubts() []block {
	items := r.gaps()
	for _, f := range r.Files {
		if r.Status == schema.Empty {
			items = append(items, join(": ", name(f.Path), prose(string(f.Skipped))))
		}
	}
	for _, item := range r.Checklist {
		unsettled := item.Result == schema.Inconclusive && r.Status == schema.Complete || item.Result == schema.Fail && item.Kind == schema.StricterItem
		if unsettled && item.Kind != schema.CriterionItem && item.Kind != schema.RecheckItem {
			items = append(items, join(" · ", join(": ", plain("Could not confirm"), prose(item.Claim)), prose(item.Evidence).faded()))
		}
	}
	return section("Not checked", items.shortened())
}

func costsVerdict(gap schema.Gap) bool { return gap.Effect == schema.PreventsVerdict }

func (r report) hasHoles() bool { return slices.ContainsFunc(r.Coverage.Gaps, costsVerdict) }

// gapWords says what each kind of gap means. It is empty where the gap's detail does.
var gapWords = map[schema.GapKind]string{
	schema.NoModel:            "",
	schema.KeyMissing:         "",
	schema.TicketUnread:       "",
	schema.ScopeNarrowed:      "",
	schema.ChangedUnseen:      "",
	schema.KeyRefused:         "A model refused the key or login",
	schema.ModelFailed:        "A model could not be used",
	schema.BudgetSpent:        "The review stopped early",
	schema.Oversize:           "The change is too large to review without asking",
	schema.NoLogicReview:      "Code was not read",
	schema.FileUnread:         "Source files are missing from the review",
	schema.ReviewerFailed:     "Code was read less closely than planned, so problems may have been missed",
	schema.AdjudicationFailed: "Serious findings could not be double-checked",
	schema.BriefFailed:        "What the change relies on was not checked",
	schema.CriterionUnchecked: "An acceptance criterion could not be checked",
	schema.CheckerFailed:      "Some requirements or earlier findings could not be checked",
	schema.GateFailed:         "The plan or architecture check gave no answer",
	schema.PreviousUnread:     "The previous review could not be read",
	schema.LookUpFailed:       "Related code could not be looked up",
	schema.TraceFailed:        "The search for code that uses this change failed",
	schema.ReportUnaccounted:  "A serious finding was lost track of",
}

var reviewerCall = regexp.MustCompile(`^(review/\S+|sweep) `)

// gaps has a line for each kind, first those that cost the verdict, and gives each cause once.
func (r report) gaps() list {
	all := slices.Concat(only(r.Coverage.Gaps, costsVerdict), slices.DeleteFunc(slices.Clone(r.Coverage.Gaps), costsVerdict))
	var lines list
	said := map[string]bool{"": true}
	for _, kind := range distinct(each(all, func(gap schema.Gap) schema.GapKind { return gap.Kind })) {
		meaning, known := gapWords[kind]
		if !known {
			meaning = "Part of the review is missing (" + words(cmp.Or(kind, "unknown")) + ")"
		}
		var files, causes []string
		for _, gap := range only(all, func(gap schema.Gap) bool { return gap.Kind == kind }) {
			files = append(files, r.filesOf(gap.Step)...)
			if cause := reviewerCall.ReplaceAllString(gap.Detail, "a model "); !said[cause] {
				said[cause] = true
				causes = append(causes, cause)
			}
		}
		if len(files) > 0 {
			meaning += " (" + english.Enumerate(distinct(files)) + ")"
		}
		switch {
		case len(causes) == 0:
			lines = append(lines, prose(meaning))
		case meaning != "":
			causes[0] = meaning + ": " + causes[0]
		}
		lines = append(lines, each(causes, prose)...)
	}
	return list(present(lines...))
}

// filesOf lists the files that a call was to read.
func (r report) filesOf(call string) []string {
	for _, chunk := range r.Chunks {
		if strings.Contains(call, "/"+chunk.ID+"/") {
			return chunk.Files
		}
	}
	return nil
}

// criteria lists those that are not known to be met, and the others for a reader who asked.
func (r report) criteria() []block {
	if r.Status != schema.Complete {
		return nil
	}
	var shown list
	for i, c := range r.Criteria {
		if c.Status == schema.Met && !r.verbose {
			continue
		}
		status := map[schema.Alignment]line{schema.Met: toned(good, "Met"), schema.Unmet: toned(bad, "Not met"), schema.Unclear: toned(caution, "Unclear")}[c.Status]
		evidence := prose(c.Evidence)
		if r.count(func(f schema.Finding) bool { return f.Serious() && f.Criterion == i+1 && f.Why == c.Evidence }) > 0 {
			evidence = nil // the finding has said it
		}
		shown = append(shown, join(" · ", join(": ", join(" ", status, plain(fmt.Sprintf("(%d)", i+1))), prose(c.Text)), evidence.faded()))
	}
	if len(shown) == 0 {
		return nil
	}
	if !r.verbose {
		shown = shown.shortened()
	}
	return section("Acceptance criteria", stack{r.tickets(), shown})
}

func (r report) tickets() paragraph {
	return each(r.Tickets, func(t schema.Ticket) line { return join(" ", name(t.Source), prose(t.Title), prose(t.State).faded()) })
}
