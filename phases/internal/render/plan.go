package render

import (
	"fmt"
	"slices"

	"gh-review/phases/internal/english"
	"gh-review/schema"
)

// plan is what a dry run would read and ask.
func (r report) plan() []block {
	if r.Status != schema.Planned {
		return nil
	}
	var criteria list
	for i, c := range r.Criteria {
		criteria = append(criteria, join(" ", plain(fmt.Sprintf("(%d)", i+1)), prose(c.Text), name(c.Source).faded()))
	}
	calls := header("Call", "Tokens in", "Model")
	for _, call := range r.Run.Planned {
		calls = append(calls, []line{name(call.Name), plain(rounded(call.InputTokens)), name(call.Model)})
	}
	return slices.Concat(
		section("Files", r.fileTable()),
		section("Acceptance criteria", r.tickets(), criteria),
		section("Related code", r.traced()),
		section("Removed code", r.premises()),
		section("Rules", list(slices.Concat(r.settings(), r.rules()))),
		section("Planned calls", calls),
		[]block{paragraph{labelled("Estimate", usage(r.Run.Estimate))}},
	)
}

func header(titles ...string) table { return table{each(titles, plain)} }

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

func (r report) chunks() []line {
	return each(r.Chunks, func(c schema.Chunk) line {
		return prose(fmt.Sprintf("%s: %s, %s", c.ID, english.Count(len(c.Files), "file"), english.Count(c.Lines, "line")))
	})
}

// traced shows what each changed symbol led to.
func (r report) traced() table {
	const mostRows, mostPlaces = 40, 3
	t := header("Symbol", "Change", "Leads to")
	for _, s := range r.Trace {
		if len(s.References) == 0 && s.Change == schema.SymbolAdded || len(t) > mostRows {
			continue
		}
		places := each(s.References[:min(len(s.References), mostPlaces)], func(ref schema.Reference) line {
			return join(" ", plain(words(ref.Kind)), name(fmt.Sprint(ref.Path, ":", ref.Line)))
		})
		if more := len(s.References) - mostPlaces; more > 0 {
			places = append(places, plain(fmt.Sprintf("and %d more", more)))
		}
		t = append(t, []line{name(s.Symbol), plain(words(s.Change)), join(", ", places...)})
	}
	return t
}

// premises says of each removal where the code came from, and whether it may go.
func (r report) premises() list {
	return each(r.Premises, func(p schema.Premise) line {
		origin := plain("of unknown origin")
		if p.Commit != "" {
			origin = join(" ", plain(fmt.Sprintf("added in %.7s", p.Commit)), prose("("+p.Subject+")"))
		}
		return join(": ", join(" ", name(fmt.Sprint(p.Path, ":", p.Line)), plain("removes code"), origin), join(". ", plain(words(p.Answer)), prose(p.Reason)))
	})
}
