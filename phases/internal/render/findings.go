package render

import (
	"fmt"
	"slices"
	"strings"

	"gh-review/phases/internal/english"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// A group is the one part of the report in which a finding appears.
type group int

const (
	defect group = iota
	openQuestion
	crossCutting
	improvement
	suggestion
	rejected
)

// fewSuggestions is the most that are listed in plain sight.
const fewSuggestions = 2

func groupOf(f schema.Finding) group {
	switch {
	case !f.Stands():
		return rejected
	case f.Ruling == schema.Uncertain && !f.Blocking:
		return openQuestion
	case slices.Contains(f.Reviewers, schema.SweepReviewer):
		return crossCutting
	case f.Serious():
		return defect
	case f.Replacement != "":
		return improvement
	}
	return suggestion
}

func grouped(findings []schema.Finding) map[group][]schema.Finding {
	groups := map[group][]schema.Finding{}
	for _, f := range findings {
		groups[groupOf(f)] = append(groups[groupOf(f)], f)
	}
	return groups
}

func (r report) findings() []block {
	return slices.Concat(
		section("Findings", r.describe(r.groups[defect])...),
		section("Open questions", list(linesOf(r.groups[openQuestion], r.question)), list(r.unsettledItems()).shortened()),
		section("Cross-cutting concerns", r.describe(r.groups[crossCutting])...),
		section("Improvements", list(linesOf(r.groups[improvement], oneLine)).shortened()),
		r.suggestions(),
	)
}

// describe shows serious findings in full, unless they have a comment of their own.
func (r report) describe(findings []schema.Finding) []block {
	var short list
	var full []block
	for _, f := range findings {
		if f.Serious() && !r.inline[f.ID] {
			full = append(full, inFull(f)...)
		} else {
			short = append(short, r.graded(f))
		}
	}
	return append([]block{short}, full...)
}

func inFull(f schema.Finding) []block {
	excerpt := code{path: f.Path, lines: f.Excerpt.Lines, first: f.Excerpt.First, marked: work.Span{First: f.Line, Last: max(f.Line, f.EndLine)}}
	return []block{
		present(join(" · ", grade(f), place(f), toned(faint, words(f.Kind)), history(f)), claim(f), requirement(f)),
		excerpt,
		explanation(f),
		replacement(f),
		present(provenance(f)),
	}
}

func explanation(f schema.Finding) paragraph {
	fix := prose(f.Fix)
	if len(fix) == 0 && f.Replacement != "" {
		fix = plain("Replace the code with:")
	}
	var doubt line
	if f.Ruling == schema.Uncertain {
		doubt = labelled("Unsettled", prose(f.Reason))
	}
	return present(labelled("Why", prose(f.Why)), doubt, labelled("Fix", fix))
}

func replacement(f schema.Finding) code {
	c := code{path: f.Path}
	for text := range strings.Lines(f.Replacement) {
		c.lines = append(c.lines, strings.TrimRight(text, "\r\n"))
	}
	return c
}

func grade(f schema.Finding) line {
	label, t := "Critical", bad
	switch f.Severity {
	case schema.Important:
		label, t = "Important", caution
	case schema.Suggestion:
		label, t = "Suggestion", bold
	}
	switch {
	case f.Blocking && f.ReturnTo != schema.ToImplementation && f.ReturnTo != "":
		label, t = label+", blocking, back to "+words(f.ReturnTo), bad
	case f.Blocking:
		label, t = label+", blocking", bad
	case f.Ruling == schema.Uncertain:
		label += " if true"
	case f.Ruling == schema.Unchecked && f.Serious():
		label += ", unconfirmed"
	}
	return toned(t, label)
}

func place(f schema.Finding) line {
	at := f.Path
	if f.Line > 0 {
		at += fmt.Sprint(":", f.Line)
		if f.EndLine > f.Line {
			at += fmt.Sprint("-", f.EndLine)
		}
	}
	if f.Side == schema.OldSide {
		return join(" ", name(at), plain("(old version)"))
	}
	return name(at)
}

// provenance says who found it, and who graded it differently.
func provenance(f schema.Finding) line {
	var found line
	if len(f.Reviewers) > 0 {
		found = join(" ", plain("Found by"), join(", ", linesOf(f.Reviewers, prose)...))
	}
	var dissent []string
	for _, w := range f.Wordings {
		if view := w.Reviewer + " rated it " + words(w.Severity); w.Severity != f.Severity && !slices.Contains(dissent, view) {
			dissent = append(dissent, view)
		}
	}
	return join(" · ", found, join(", ", linesOf(dissent, prose)...)).faded()
}

func requirement(f schema.Finding) line {
	if strings.Contains(f.Claim, f.Requirement) {
		return nil
	}
	return labelled("Required", prose(f.Requirement))
}

func claim(f schema.Finding) line {
	if f.Excuse != "" {
		return join(" ", prose(f.Claim), plain("["+f.Excuse+"]"))
	}
	return prose(f.Claim)
}

func oneLine(f schema.Finding) line { return join(" ", place(f), claim(f)) }

func (r report) graded(f schema.Finding) line {
	l := join(" · ", grade(f), oneLine(f))
	if r.inline[f.ID] {
		return join(" ", l, plain("(see the inline comment)"))
	}
	return l
}

func (r report) question(f schema.Finding) line {
	if r.inline[f.ID] {
		return r.graded(f)
	}
	return join(" ", r.graded(f), labelled("Unsettled", prose(f.Reason)))
}

func (r report) suggestions() []block {
	all := r.groups[suggestion]
	if len(all) > fewSuggestions {
		return section("Suggestions", paragraph{plain(english.Count(len(all), "minor suggestion") + ", listed in the full report.")})
	}
	return section("Suggestions", list(linesOf(all, oneLine)))
}

func (r report) allSuggestions() []block {
	var blocks []block
	all := slices.Concat(r.groups[improvement], r.groups[suggestion])
	for _, f := range all {
		blocks = append(blocks, append(present(oneLine(f)), explanation(f)...), replacement(f))
	}
	return collapse(fmt.Sprintf("All suggestions (%d)", len(all)), blocks...)
}

func (r report) rejections() []block {
	items := linesOf(r.groups[rejected], func(f schema.Finding) line {
		return join(" ", oneLine(f), labelled("Rejected", prose(f.Reason)))
	})
	return collapse(fmt.Sprintf("Rejected findings (%d)", len(items)), list(items))
}

func (r report) wordings() []block {
	var items list
	for _, f := range slices.Concat(r.groups[defect], r.groups[openQuestion], r.groups[crossCutting]) {
		for _, w := range f.Wordings {
			if w.Claim != f.Claim {
				items = append(items, join(": ", join(" · ", place(f), prose(w.Reviewer)), join(" ", prose(w.Claim), prose(w.Why))))
			}
		}
	}
	return collapse("In other reviewers' words", items)
}
