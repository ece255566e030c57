package render

import (
	"fmt"

	"gh-review/schema"
)

// traced shows what each changed symbol led to.
func (r report) traced() table {
	const mostRows, mostPlaces = 40, 3
	t := header("Symbol", "Change", "Leads to")
	for _, s := range r.Trace {
		if len(s.References) == 0 && s.Change == schema.SymbolAdded || len(t) > mostRows {
			continue
		}
		places := linesOf(s.References[:min(len(s.References), mostPlaces)], func(ref schema.Reference) line {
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
	return linesOf(r.Premises, func(p schema.Premise) line {
		origin := plain("of unknown origin")
		if p.Commit != "" {
			origin = join(" ", plain(fmt.Sprintf("added in %.7s", p.Commit)), prose("("+p.Subject+")"))
		}
		return join(": ", join(" ", name(fmt.Sprint(p.Path, ":", p.Line)), plain("removes code"), origin), join(". ", plain(words(p.Answer)), prose(p.Reason)))
	})
}
