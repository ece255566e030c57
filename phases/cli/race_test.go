package cli

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// race runs a command line once undisturbed, and then once for each GitHub request after
// its first, with a push at that request. Each of those runs must end as stale.
func (w *world) race(line []string, out io.Writer) error {
	before := len(w.hub.Exchanges())
	if err := w.runPiped(append([]string{"0"}, line...), io.Discard); err != nil {
		return err
	}
	requests := len(w.hub.Exchanges()) - before
	for n := 2; n <= requests; n++ {
		if err := w.raceAt(n, line, out); err != nil {
			return fmt.Errorf("with a push at request %d of %d: %w", n, requests, err)
		}
	}
	return nil
}

func (w *world) raceAt(n int, line []string, out io.Writer) error {
	before := len(w.hub.Exchanges())
	var left strings.Builder
	err := cmp.Or(
		w.hub.Command([]string{"forget", "acme/shop", "1"}, io.Discard),
		write(w.path("race/RACE.md"), fmt.Sprintf("Pushed at request %d of %s.\n", n, line)),
		w.addHook([]string{"hub", "*", strconv.Itoa(n), "push", "race"}, io.Discard),
		w.runPiped(append([]string{"6"}, line...), io.Discard),
		w.hub.Command([]string{"reviews", "acme/shop", "1"}, &left),
		w.hub.Command([]string{"handoff", "acme/shop", "1"}, &left),
	)
	pushed, gitErr := w.git(authorsClone, "rev-parse", "feature")
	if err = cmp.Or(err, gitErr); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "push at %s: %s\n", w.hub.Exchanges()[before+n-1].Operation,
		strings.NewReplacer(strings.TrimSpace(pushed), "UNREVIEWED", "\n", " ").Replace(left.String()))
	return err
}
