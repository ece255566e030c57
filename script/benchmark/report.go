//go:build unix

package main

import (
	"fmt"
	"io"
	"text/tabwriter"
)

// results holds the same programs, in the same order, with no delay and with one.
type results struct {
	instant, delayed []figures
	hasPeer          bool      // as the last program
	scaled           []figures // the small change, then the large
}

func (r results) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	r.printFigures(table)
	if r.hasPeer {
		r.printRatios(table)
	}
	r.printScale(table)
	fmt.Fprintln(table, "\nMedians. CPU time adds up a program and all its child processes; memory is the peak of the largest one.")
	return table.Flush()
}

// printFigures takes the traffic from the runs with a delay: without one, calls that could overlap need not.
func (r results) printFigures(w io.Writer) {
	fmt.Fprintf(w, "Program\tCalls\tRounds\tSent KB\tWall s, %s a call\tWall s, no delay\tCPU s\tMiB\tReviewer bytes in a repeated prefix\n", callDelay)
	for i, delayed := range r.delayed {
		instant := r.instant[i]
		repeated := "-"
		if delayed.reviewerBytes > 0 {
			repeated = fmt.Sprintf("%.0f%%", 100*delayed.repeatedBytes/delayed.reviewerBytes)
		}
		fmt.Fprintf(w, "%s\t%d\t%d\t%.1f\t%.2f\t%.2f\t%.2f\t%.0f\t%s\n", delayed.program,
			delayed.calls, delayed.rounds, delayed.bytes/1000, delayed.wall, instant.wall, instant.cpu, instant.mebibytes, repeated)
	}
}

func (r results) printRatios(w io.Writer) {
	fmt.Fprintf(w, "\nAgainst the peer\tSent\tWall, %s a call\tWall, no delay\tCPU\tMemory\n", callDelay)
	last := len(r.delayed) - 1
	peerDelayed, peerInstant := r.delayed[last], r.instant[last]
	for i, delayed := range r.delayed[:last] {
		instant := r.instant[i]
		fmt.Fprintf(w, "%s\t%.3f\t%.3f\t%.3f\t%.3f\t%.3f\n", delayed.program,
			delayed.bytes/peerDelayed.bytes, delayed.wall/peerDelayed.wall,
			instant.wall/peerInstant.wall, instant.cpu/peerInstant.cpu, instant.mebibytes/peerInstant.mebibytes)
	}
}

func (r results) printScale(w io.Writer) {
	fmt.Fprintln(w, "\nGenerated change\tCalls\tSent KB\tWall s, no delay\tCPU s\tMiB")
	for _, f := range r.scaled {
		fmt.Fprintf(w, "%s\t%d\t%.1f\t%.2f\t%.2f\t%.0f\n", f.change, f.calls, f.bytes/1000, f.wall, f.cpu, f.mebibytes)
	}
}
