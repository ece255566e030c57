package phases

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gh-review/phases/gate"
	"gh-review/phases/internal/secret"
	"gh-review/phases/internal/ui"
	"gh-review/phases/internal/work"
	"gh-review/phases/learn"
	"gh-review/phases/publish"
	"gh-review/phases/refine"
	"gh-review/phases/settings"
	"gh-review/schema"
)

// Dismissal is what the user asked of `gh review dismiss`.
type Dismissal struct {
	ID, Reason  string
	Post, Learn bool
}

// Dismiss drops a finding in every scope of the repository, and decides the stored review again. It calls no model.
// The outcome has no review if none is stored.
func Dismiss(ctx context.Context, request work.Scope, d Dismissal, console *ui.Console) (Outcome, error) {
	c, err := settleAndStart(ctx, settings.Options{Scope: request}, console)
	if err != nil {
		return Outcome{}, err
	}
	defer c.log.Close()
	switch {
	case d.Post && c.PullRequest == nil:
		return Outcome{}, errors.New("--post needs a pull request: name one, or leave --post out to dismiss the finding on this machine")
	case d.Learn && c.Repo.Root == "":
		return Outcome{}, errors.New("--learn edits REVIEW.md, so run it in a clone of the repository")
	}
	record, amendable := c.log.Amendable()
	f, err := work.FindingByID(slices.Concat(record.Review.Findings, c.findings), d.ID)
	if err != nil {
		return Outcome{}, err
	}
	reason := secret.Mask(d.Reason)
	memory := schema.Memory{Source: c.memory.Source, Fate: schema.WasDropped, Reason: reason, Finding: f}
	if err := c.memory.Keep(memory); err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Done: []string{"Dismissed " + f.ID + "."}}
	if amendable {
		if outcome.Review, err = amend(ctx, c, record, memory); err != nil {
			return outcome, err
		}
	}
	if d.Learn {
		path, err := learn.Add(c.Repo.Root, f, reason)
		if err != nil {
			return outcome, err
		}
		outcome.Done = append(outcome.Done, "The reason is in "+path+". It counts once it is committed to the base branch.")
	}
	if d.Post {
		var posted publish.Outcome
		posted, err = publish.RecordDismissal(ctx, c.GitHub, *c.PullRequest, outcome.Review, f, reason)
		outcome.Done = append(outcome.Done, posted.Tell(console.Warn, "Recorded", "Already recorded")...)
	}
	return outcome, err
}

// amend stores a review without the dismissed finding. Gates that it had kept from running are still owed.
func amend(ctx context.Context, c prepared, record schema.Record, dismissed schema.Memory) (schema.Review, error) {
	before := record.Review
	review := c.withFindings(before, refine.Dismiss(before.Findings, []schema.Memory{dismissed}, before.Run.Threshold))
	review.Untriaged = cmp.Or(review.Untriaged, before.Verdict)
	if c.wantsGates() && review.Verdict.Unreserved() && !before.Verdict.Unreserved() {
		review = c.decide(gate.Unrun(review))
	}
	record.Review = review
	_, err := c.log.Keep(ctx, c.Repo, record)
	return review, err
}
