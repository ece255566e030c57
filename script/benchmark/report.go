//go:build unix

package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// results holds the default review, then --quick, then the peer if there is one; scaled holds the small change, then the large.
type results struct{ instant, delayed, scaled []figures }

// target is a bound on a figure.
type target struct {
	name         string
	value, bound float64
	isFloor      bool
}

func (r results) targets() []target {
	full, small, large := r.delayed[0], r.scaled[0], r.scaled[1]
	own := []target{
		{name: "wall time / three rounds", value: full.wall / (3 * callDelay.Seconds()), bound: 1.1},
		{name: "reviewer bytes in a repeated prefix", value: full.repeatedBytes / full.reviewerBytes, bound: 0.6, isFloor: true},
		{name: "own time, 25,000 lines / 2,500", value: large.wall / small.wall, bound: 12},
		{name: "memory, 25,000 lines / 2,500", value: large.mebibytes / small.mebibytes, bound: 10},
		{name: "memory at 25,000 lines, MiB", value: large.mebibytes, bound: 512},
	}
	if len(r.delayed) < 3 {
		return own
	}
	quick, peer := r.delayed[1], r.delayed[2]
	return append([]target{
		{name: "wall time / the peer's", value: full.wall / peer.wall, bound: 0.5},
		{name: "wall time of --quick / the peer's", value: quick.wall / peer.wall, bound: 0.35},
		{name: "own time / the peer's", value: r.instant[0].wall / r.instant[2].wall, bound: 1},
		{name: "peak memory / the peer's", value: r.instant[0].mebibytes / r.instant[2].mebibytes, bound: 1},
		{name: "request bytes / the peer's", value: full.bytes / peer.bytes, bound: 1.75},
		{name: "request bytes of --quick / the peer's", value: quick.bytes / peer.bytes, bound: 0.35},
	}, own...)
}

func (t target) String() string {
	relation, met, outcome := "at most", t.value <= t.bound, "missed"
	if t.isFloor {
		relation, met = "at least", t.value >= t.bound
	}
	if met {
		outcome = "met"
	}
	return fmt.Sprintf("%s\t%.3f\t%s %g\t%s", t.name, t.value, relation, t.bound, outcome)
}

func (r results) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Program\tChange\tDelay\tWall s\tCPU s\tMiB\tCalls\tSent KB\tRounds")
	for _, f := range slices.Concat(r.instant, r.scaled) {
		fmt.Fprintln(table, f) // without a delay, calls that could overlap need not
	}
	for _, f := range r.delayed {
		fmt.Fprintf(table, "%s%d\n", f, f.rounds)
	}
	fmt.Fprintln(table, "\nMedians. CPU time adds up a program and all its child processes; memory is the peak of the largest one.")
	fmt.Fprintln(table, "\nFigure\tMeasured\tTarget\tResult")
	for _, t := range r.targets() {
		fmt.Fprintln(table, t)
	}
	return table.Flush()
}

func (f figures) String() string {
	return fmt.Sprintf("%s\t%.3f\t%.3f\t%.1f\t%d\t%.1f\t", f.name, f.wall, f.cpu, f.mebibytes, f.calls, f.bytes/1000)
}
