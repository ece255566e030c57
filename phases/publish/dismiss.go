package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gh-review/phases/internal/github"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// The messages of our dismissals, which tell them from a person's. Never reword one.
const (
	approvalLapsed = "gh review: a later review does not approve."
	blockersGone   = "gh review: what this review blocked on is gone."
	revisionMoved  = "gh review: the reviewed revision could not be confirmed as current."
)

var ourDismissals = []string{approvalLapsed, blockersGone, revisionMoved}

func (p *posting) dismissApprovals(ctx context.Context, past history) error {
	return p.dismiss(ctx, past, approvalLapsed, func(old posted) bool {
		return old.State == github.Approved && p.form.event != github.Approve
	})
}

// Withdraw follows a run that gave no verdict. It dismisses our approvals of other commits, and of this
// one if a serious finding stands. If the head has moved, that is left to the review of the new one.
// It returns sentences for the user.
func Withdraw(ctx context.Context, client *github.Client, repo work.Repository, review schema.Review) []string {
	p := posting{writer: writer{client: client, repo: repo, review: review}}
	doubted := slices.ContainsFunc(review.Findings, schema.Finding.Serious)
	outdated := func(old posted) bool {
		return old.State == github.Approved && (doubted || old.marker.Head != review.Subject.Head)
	}
	err := p.untilDone(ctx, func(ctx context.Context) error {
		past, err := look(ctx, client, repo, review.Subject.Number)
		if len(past.reviews) == 0 {
			return err // with the reviews in hand, threads that cannot be read are no obstacle
		}
		return p.dismiss(ctx, past, approvalLapsed, outdated)
	})
	switch {
	case errors.Is(err, ErrHeadMoved):
	case err != nil:
		p.note(fmt.Sprintf("If gh review approved an earlier commit, dismiss that approval by hand: %v.", err))
	case p.wrote && len(p.notes) == 0:
		p.note("Dismissed the earlier approval by gh review, because this run could not confirm it.")
	}
	return p.notes
}

func (p *posting) dismissChangeRequests(ctx context.Context, past history) error {
	return p.dismiss(ctx, past, blockersGone, func(old posted) bool {
		return old.State == github.ChangesRequested && p.clears(old)
	})
}

// clears reports whether all that an earlier review blocked on is known to be gone.
func (p *posting) clears(old posted) bool {
	if !rechecked(p.review) {
		return false
	}
	if p.review.Verdict != schema.Reject {
		return true
	}
	findings, err := old.findings()
	blockers := only(findings, func(f schema.Finding) bool { return f.Blocking })
	return err == nil && len(blockers) > 0 &&
		!slices.ContainsFunc(standing(p.review), func(f schema.Finding) bool { return f.Blocking && lists(blockers, f.ID) })
}

func (p *posting) dismiss(ctx context.Context, past history, message string, outdated func(posted) bool) error {
	for _, old := range past.reviews {
		if old.ID == p.id || !outdated(old) {
			continue
		}
		err := p.write(ctx, func() error { return p.client.DismissReview(ctx, old.ID, message) })
		if err := p.tolerate(err, "dismiss the outdated review "+old.URL); err != nil {
			return err
		}
	}
	return nil
}

// withdraw dismisses the approval that this run wrote, which would count for commits that nobody reviewed.
func (p *posting) withdraw(ctx context.Context) {
	if err := p.client.DismissReview(ctx, p.id, revisionMoved); err != nil {
		p.note(fmt.Sprintf("The approval %s could not be withdrawn, so dismiss it by hand: %v.", p.outcome.URL, err))
		return
	}
	p.note("The approval was withdrawn: " + p.outcome.URL)
	p.outcome = Outcome{}
}
