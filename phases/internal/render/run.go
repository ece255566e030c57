package render

import (
	"fmt"
	"slices"

	"gh-review/phases/internal/english"
	"gh-review/schema"
)

func header(titles ...string) table { return table{linesOf(titles, plain)} }

func (r report) size() line {
	var added, removed int
	for _, f := range r.Files {
		added, removed = added+f.Added, removed+f.Removed
	}
	return plain(fmt.Sprintf("%s, +%d -%d, in %s", english.Count(len(r.Files), "file"), added, removed, english.Count(len(r.Chunks), "chunk")))
}

func (r report) skippedFiles() []schema.FileEntry {
	return slices.DeleteFunc(slices.Clone(r.Files), func(f schema.FileEntry) bool { return f.Skipped == "" })
}

func (r report) skipped() []block {
	return section("Skipped", list(linesOf(r.skippedFiles(), func(f schema.FileEntry) line {
		return join(": ", name(f.Path), prose(string(f.Skipped)))
	})))
}

func (r report) fileTable() table {
	t := header("File", "Lines", "Chunk", "Change")
	for _, f := range r.Files {
		change := join(": ", plain(words(f.Class)), prose(f.Summary))
		if f.Skipped != "" {
			change = prose("skipped: " + string(f.Skipped))
		}
		t = append(t, []line{name(f.Path), plain(fmt.Sprintf("+%d -%d", f.Added, f.Removed)), prose(f.Chunk), change})
	}
	return t
}

// plan is what a run would read and ask.
func (r report) plan() []block {
	calls := header("Call", "Tokens in", "Model")
	for _, call := range r.Run.Planned {
		calls = append(calls, []line{name(call.Name), plain(rounded(call.InputTokens)), name(call.Model)})
	}
	return slices.Concat(section("Files", r.fileTable()), section("Chunks", list(r.chunks())), r.plannedCriteria(), section("Trace", r.traced()), section("Premise check", r.premises()),
		section("Rules", list(slices.Concat(r.settings(), r.rules()))), section("Planned calls", calls))
}

func (r report) chunks() []line {
	return linesOf(r.Chunks, func(c schema.Chunk) line {
		return prose(fmt.Sprintf("%s: %s, %s", c.ID, english.Count(len(c.Files), "file"), english.Count(c.Lines, "line")))
	})
}

// changes holds what the overview leaves out.
func (r report) changes() []block {
	var risk line
	if r.clean() {
		risk = r.risk()
	}
	notes := linesOf(r.Overview.Changes, func(c schema.ChangeNote) line { return join(": ", prose(c.Category), prose(c.Text)) })
	return collapse("Changes", list(notes), present(risk))
}

func (r report) runDetails() []block {
	run := r.Run
	var mode, candidates line
	if run.Quick {
		mode = plain("quick, one reviewer for each chunk")
	}
	if n := len(r.Findings); n > 0 {
		groups := grouped(r.Findings)
		candidates = plain(fmt.Sprintf("%d raised, %d rejected, %d uncertain", n, len(groups[rejected]), len(groups[openQuestion])))
	}
	facts := present(
		labelled("Title", prose(r.Title)),
		labelled("Repository", name(r.Subject.Repo)),
		labelled("Head", name(r.Subject.Head)),
		labelled("Merge base", name(r.Subject.MergeBase)),
		labelled("Mode", mode),
		labelled("Threshold", plain(words(run.Threshold))),
		labelled("Scope", join(", ", linesOf(run.Scope, name)...)),
		labelled("Focus", join("; ", linesOf(run.Focus, prose)...)),
		labelled("Exceptions", join("; ", linesOf(run.Exceptions, prose)...)),
		labelled("Chunks", join("; ", r.chunks()...)),
		labelled("Reviewers", join(", ", linesOf(slices.Compact([]string{run.Models.First, run.Models.Second}), name)...)),
		labelled("Adjudicator", name(run.Models.Adjudicator)),
		labelled("Findings", candidates),
		labelled("Rules", join("; ", r.rules()...)),
	)
	return collapse("Run details", list(slices.Concat(facts, r.settings(), linesOf(run.Notes, prose))))
}
