package main

import (
	"fmt"
	"slices"
	"strings"

	"gh-review/schema"
)

const baselinePrompt = `You are reviewing a pull request. Report the problems that you find in it, each with its file and its line in the new version.
Grade each critical, important or suggestion. If there are none, return an empty list.

Commit messages:
%s

Diff:
%s`

// baseline is one plain prompt on the diff, to the same model.
func (s study) baseline(repo *clone, c reviewCase) (opinion, error) {
	messages, err := repo.git("", "log", "--max-count=10", "--format=%B", c.Base+".."+c.Head)
	if err != nil {
		return opinion{}, err
	}
	diff, err := repo.git("", "diff", c.Base+"..."+c.Head)
	if err != nil {
		return opinion{}, err
	}
	var reply struct {
		Comments []struct {
			Path     string          `json:"path"`
			Line     int             `json:"line"`
			Text     string          `json:"text"`
			Severity schema.Severity `json:"severity"`
		} `json:"comments"`
	}
	plain := opinion{Verdict: string(schema.Approve)}
	plain.Tokens, err = s.ask("baseline", s.model.model, fmt.Sprintf(baselinePrompt, messages, diff), &reply)
	for _, c := range reply.Comments {
		plain.Comments = append(plain.Comments, comment{Path: c.Path, Line: c.Line, Text: c.Text, Serious: c.Severity != schema.Suggestion})
		if c.Severity == schema.Critical {
			plain.Verdict = string(schema.Reject)
		}
	}
	return plain, err
}

const judgePrompt = `Below are the known findings for one code change, and comments that reviewers made on it.
For each comment, give the number of the known finding that describes the same problem, or 0 if none does.
The same problem means the same cause in the same code, in any words and at any grade. Being about the same line is not enough.
Several comments may match one finding. Answer for every comment.

%s`

// judge matches both systems' comments to the labels in one call, in an order that does not tell whose is whose.
func (s study) judge(t *trial) error {
	var comments []*comment
	for _, o := range []*opinion{&t.ours, &t.baseline} {
		for i := range o.Comments {
			comments = append(comments, &o.Comments[i])
		}
	}
	if len(t.Findings) == 0 || len(comments) == 0 {
		return nil
	}
	slices.SortFunc(comments, func(a, b *comment) int { return strings.Compare(schema.Hash(a.Text), schema.Hash(b.Text)) })
	var material strings.Builder
	for i, l := range t.Findings {
		fmt.Fprintf(&material, "Known finding %d, %s lines %v:\n%s\n\n", i+1, l.Path, l.Lines, l.Text)
	}
	for i, c := range comments {
		fmt.Fprintf(&material, "Comment %d, %s line %d:\n%s\n\n", i+1, c.Path, c.Line, c.Text)
	}
	var reply struct {
		Matches []struct {
			Comment int    `json:"comment"`
			Reason  string `json:"reason"`
			Finding int    `json:"finding"`
		} `json:"matches"`
	}
	_, err := s.ask("judge", s.model.judge, fmt.Sprintf(judgePrompt, &material), &reply)
	for _, m := range reply.Matches {
		if m.Comment >= 1 && m.Comment <= len(comments) && m.Finding >= 1 && m.Finding <= len(t.Findings) {
			comments[m.Comment-1].Label = m.Finding
		}
	}
	return err
}
