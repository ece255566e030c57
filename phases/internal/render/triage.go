package render

import (
	"fmt"
	"strings"

	"gh-review/schema"
)

// Finding is one finding in full, for a terminal.
func Finding(f schema.Finding, style Style) string { return writeTerminal(inFull(f), style) }

// Summary is the first lines of the report, for a terminal.
func Summary(review schema.Review, style Style) string {
	return writeTerminal(newReport(review).summary(), style)
}

// triaged says that a person changed the result, and how.
func (r report) triaged() line {
	var dropped, regraded, edited int
	for _, f := range r.Findings {
		switch {
		case f.Triage.Dropped:
			dropped++
		case f.Triage.Regraded:
			regraded++
		case f.Triage.Edited:
			edited++
		}
	}
	var changes []string
	for i, n := range []int{dropped, regraded, edited} {
		if n > 0 {
			changes = append(changes, fmt.Sprint(n, " ", []string{"dropped", "regraded", "reworded"}[i]))
		}
	}
	if len(changes) == 0 {
		return nil
	}
	text := "A person changed this result: " + strings.Join(changes, ", ") + "."
	if r.Untriaged != schema.NoVerdict && r.Untriaged != r.Verdict {
		text += " Before that, the verdict was " + strings.ToUpper(words(r.Untriaged)) + "."
	}
	return toned(caution, text)
}
