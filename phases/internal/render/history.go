package render

import (
	"fmt"

	"gh-review/schema"
)

// progress opens a re-review with what is fixed, still open and new.
func (r report) progress() []block {
	if r.PreviousHead == "" {
		return nil
	}
	standing := map[schema.History]int{}
	for _, f := range r.Findings {
		if f.Stands() {
			standing[f.History]++
		}
	}
	if len(standing)+len(r.Fixed) == 0 {
		return nil
	}
	tally := fmt.Sprintf("%d fixed, %d still open, %d new", len(r.Fixed), standing[schema.StillOpen], standing[schema.Fresh])
	if n := standing[schema.Returned]; n > 0 {
		tally += fmt.Sprintf(", %d back again", n)
	}
	fixed := linesOf(r.Fixed, func(f schema.Finding) line {
		return join(" ", toned(good, "Fixed:"), name(f.Path), prose(f.Claim), prose(f.Reason).faded())
	})
	return []block{paragraph{join(" ", plain("Since"), prose(fmt.Sprintf("%.7s:", r.PreviousHead)), toned(bold, tally))}, list(fixed).shortened()}
}

func history(f schema.Finding) line {
	return toned(caution, map[schema.History]string{schema.StillOpen: "still open", schema.Returned: "back again"}[f.History])
}

func (r report) gates() []block {
	return section("Gates", list(linesOf(r.Gates, func(g schema.GateResult) line {
		decision := toned(good, "pass")
		if !g.Passes() {
			decision = toned(bad, "changes, back to "+words(g.ReturnTo))
		}
		return join(" · ", labelled(words(g.Gate), decision), prose(g.Reason))
	})))
}
