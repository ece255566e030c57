package main

import (
	"flag"
	"fmt"
	"strconv"
	"strings"
)

type quietCounts struct {
	Commits     int `json:"commits"`
	Unreadable  int `json:"unreadable"` // the clone lacks one of their files
	Crashes     int `json:"crashes"`
	Blockers    int `json:"blockers"`
	Uncertain   int `json:"uncertain"`
	Suggestions int `json:"suggestions"`
}

// quiet counts what the mechanical checks say about commits that their maintainers accepted.
func quiet(binary string, args []string) error {
	flags := flag.NewFlagSet("quiet", flag.ExitOnError)
	limit := flags.Int("commits", 100, "how many of the latest commits to review, merges aside")
	var total quietCounts
	err := eachRepository(flags, args, func(c *clone) error {
		commits, err := c.git("rev-list", "--no-merges", "--max-count", strconv.Itoa(*limit), "HEAD")
		if err != nil {
			return err
		}
		var counts quietCounts
		for commit := range strings.FieldsSeq(commits) {
			counts.review(c, binary, commit)
		}
		printTable("repository\tcommits\tunreadable\tcrashes\tblockers\tuncertain\tsuggestions", fmt.Sprintf("%s\t%d\t%d\t%d\t%d\t%d\t%d\n",
			c.name, counts.Commits, counts.Unreadable, counts.Crashes, counts.Blockers, counts.Uncertain, counts.Suggestions))
		total.add(counts)
		return nil
	})
	if err != nil {
		return err
	}
	return printSummary(total)
}

// review counts one commit's findings, and prints those that a person should check.
func (q *quietCounts) review(c *clone, binary, commit string) {
	q.Commits++
	findings, err := c.mechanical(binary, commit)
	if err != nil {
		label, count := "crash", &q.Crashes
		if _, gitErr := c.git("show", "--stat", commit); gitErr != nil {
			label, count = "unreadable", &q.Unreadable
		}
		*count++
		fmt.Printf("%s %s %.9s: %v\n", label, c.name, commit, err)
	}
	for _, f := range findings {
		label := f.Ruling
		switch {
		case f.Blocking:
			q.Blockers++
			label = "blocker"
		case f.Ruling == "uncertain":
			q.Uncertain++
		default:
			q.Suggestions++
			continue
		}
		fmt.Printf("%s %s %.9s %s:%d: %s\n", label, c.name, commit, f.Path, f.Line, f.Claim)
	}
}

func (q *quietCounts) add(other quietCounts) {
	q.Commits += other.Commits
	q.Unreadable += other.Unreadable
	q.Crashes += other.Crashes
	q.Blockers += other.Blockers
	q.Uncertain += other.Uncertain
	q.Suggestions += other.Suggestions
}
