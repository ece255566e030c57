// Package render turns a review into text for people. A report is built once, as
// blocks, and written as Markdown or for a terminal. Whatever a model or a
// change's author wrote stays text in both.
package render

import (
	"slices"

	"gh-review/schema"
)

// Markdown is the whole report, with its collapsed parts in <details>.
func Markdown(review schema.Review) string {
	r := newReport(review)
	return writeMarkdown(slices.Concat(r.summary(), r.sections(), r.details(), []block{r.footer()}))
}

// Terminal is the report as it is printed.
func Terminal(review schema.Review, style Style) string {
	r := newReport(review)
	footer := r.footer()
	if r.Artifacts != "" && r.Status != schema.Empty && r.Status != schema.Planned {
		footer = append(footer, join(" ", plain("Saved in"), name(r.Artifacts)).faded())
	}
	return writeTerminal(slices.Concat(r.summary(), r.sections(), r.details(), []block{footer}), style)
}

// report is a review being written. Each section is one of its methods.
type report struct {
	schema.Review
	groups map[group][]schema.Finding // the findings to show, which may be fewer than the review's
	inline map[string]bool            // ids of findings that have a comment of their own
}

func newReport(review schema.Review) report {
	return report{Review: review, groups: grouped(review.Findings)}
}

// sections is what follows the summary in plain sight.
func (r report) sections() []block {
	switch r.Status {
	case schema.Empty:
		return slices.Concat(r.skipped(), r.gaps())
	case schema.Planned:
		return slices.Concat(r.plan(), r.gaps(), r.findings())
	case schema.Incomplete:
		return slices.Concat(r.gaps(), r.overview(), r.findings(), r.fixes())
	}
	return slices.Concat(r.progress(), r.overview(), r.gates(), r.alignment(), section("Premise check", r.premises()), r.findings(), r.gaps(), r.fixes())
}

// details is the collapsed parts.
func (r report) details() []block {
	switch r.Status {
	case schema.Empty:
		return nil
	case schema.Planned:
		return r.runDetails()
	}
	return slices.Concat(r.allSuggestions(), r.rejections(), r.wordings(), r.checklist(), r.changes(), collapse("Files", r.fileTable()), r.runDetails())
}
