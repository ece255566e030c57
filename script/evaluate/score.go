package main

import (
	"fmt"
	"math"
	"slices"

	"gh-review/schema"
)

// score is how a list of claims compares with the truth.
type score struct {
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

func scoreOf(right, claimed, expected int) score {
	return score{ratio(right, claimed), ratio(right, expected), ratio(2*right, claimed+expected)}
}

func ratio(part, whole int) float64 {
	return math.Round(1000*float64(part)/float64(max(1, whole))) / 1000
}

// quality sums up one system. A label counts once, however many comments match it.
type quality struct {
	score
	Found, Labels, Comments int     `json:"-"`
	CommentsPerCase         float64 `json:"comments_per_case"`
	TokensPerCase           int     `json:"tokens_per_case"`
	ControlsRejected        int     `json:"controls_rejected"`
}

func qualityOf(trials []trial, system func(trial) opinion, onlySerious bool) quality {
	var q quality
	cases := 0
	for _, t := range trials {
		o := system(t)
		if t.control {
			if o.Verdict == string(schema.Reject) {
				q.ControlsRejected++
			}
			continue
		}
		found := map[int]bool{0: true}
		for _, c := range o.Comments {
			if c.Serious || !onlySerious {
				found[c.Label] = true
				q.Comments++
			}
		}
		cases, q.Found, q.Labels, q.TokensPerCase = cases+1, q.Found+len(found)-1, q.Labels+len(t.Findings), q.TokensPerCase+o.Tokens
	}
	q.score, q.CommentsPerCase, q.TokensPerCase = scoreOf(q.Found, q.Comments, q.Labels), ratio(q.Comments, cases), q.TokensPerCase/max(1, cases)
	return q
}

func printQuality(trials []trial) error {
	for _, t := range trials {
		printTrial(t)
	}
	systems := map[string]func(trial) opinion{"ours": func(t trial) opinion { return t.ours }, "baseline": func(t trial) opinion { return t.baseline }}
	rows, summary := []string{"\nSystem\tFound\tRecall\tPrecision\tF1\tComments a case\tTokens a case\tControls rejected"}, map[string]quality{}
	for _, grade := range []string{"", "_serious"} {
		for _, system := range []string{"ours", "baseline"} {
			q := qualityOf(trials, systems[system], grade != "")
			summary[system+grade] = q
			rows = append(rows, fmt.Sprintf("%s\t%d of %d\t%.2f\t%.2f\t%.2f\t%.1f\t%d\t%d",
				system+grade, q.Found, q.Labels, q.Recall, q.Precision, q.F1, q.CommentsPerCase, q.TokensPerCase, q.ControlsRejected))
		}
	}
	printTable(rows...)
	return printSummary(summary)
}

// printTrial lists every comment and every miss, for a person to read.
func printTrial(t trial) {
	fmt.Printf("\n%s (control: %v): ours %s, baseline %s\n", t.name(), t.control, t.ours.Verdict, t.baseline.Verdict)
	for i, o := range []opinion{t.ours, t.baseline} {
		for _, c := range o.Comments {
			fmt.Printf("  %s label=%d serious=%v %s:%d %.160q\n", []string{"ours", "baseline"}[i], c.Label, c.Serious, c.Path, c.Line, c.Text)
		}
	}
	for i, l := range t.Findings {
		if !slices.ContainsFunc(t.ours.Comments, func(c comment) bool { return c.Label == i+1 }) {
			fmt.Printf("  missed label=%d %s:%v %.200q\n", i+1, l.Path, l.Lines, l.Text)
		}
	}
}
