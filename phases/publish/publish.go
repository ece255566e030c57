// Package publish records a verdict on GitHub as one review of one commit.
// It looks before every write, so running it again never duplicates a review.
package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gh-review/phases/internal/github"
	"gh-review/schema"
)

// ErrHeadMoved means that the pull request's head is not the reviewed commit. Nothing was posted.
var ErrHeadMoved = errors.New("the pull request's head moved")

const (
	maxRetries = 2
	// retryPause gives a write that went unanswered the time to show up.
	retryPause = time.Second
)

// Outcome is the review that now stands on GitHub. It is zero if there was no verdict to post.
type Outcome struct {
	Event, URL string
	Adopted    bool     // an earlier run had posted this result
	Notes      []string // sentences for the user
}

// Post submits the review, unless it has no verdict or is already there.
func Post(ctx context.Context, client *github.Client, repo schema.Repository, review schema.Review) (Outcome, error) {
	if review.Verdict == schema.NoVerdict {
		return Outcome{}, nil
	}
	p := posting{client: client, repo: repo, review: review, form: form{event: eventFor(review)}}
	for {
		reviews, err := client.Reviews(ctx, repo, review.Subject.Number)
		if err != nil {
			return Outcome{}, p.withDoubt(err)
		}
		outcome, posted := findPosted(reviews, review)
		if posted && p.inDoubt {
			return Outcome{Event: outcome.Event, URL: outcome.URL, Notes: p.form.notes()}, nil
		}
		if p.retries > maxRetries {
			return Outcome{}, fmt.Errorf("the review was not posted: %w", p.lastErr)
		}
		if err := p.checkPullRequest(ctx); err != nil {
			return Outcome{}, err
		}
		if posted {
			return outcome, nil
		}
		if slices.ContainsFunc(reviews, func(r github.Review) bool { return r.Mine && r.State == github.Pending }) {
			return Outcome{}, p.draftError()
		}
		request := p.form.compose(review)
		url, err := client.CreateReview(ctx, repo, review.Subject.Number, request)
		if err == nil {
			return Outcome{Event: request.Event, URL: url, Notes: p.form.notes()}, nil
		}
		if err := p.adapt(ctx, request, err); err != nil {
			return Outcome{}, err
		}
	}
}

// findPosted looks only at our newest review. An older one with the same result
// has been overruled by it, and no longer tells readers the verdict.
func findPosted(reviews []github.Review, review schema.Review) (Outcome, bool) {
	for _, posted := range slices.Backward(reviews) {
		marker, marked := readReviewMarker(posted.Body)
		if !marked || !posted.Mine || posted.State == github.Pending {
			continue
		}
		outcome := Outcome{Event: marker.Event, URL: posted.URL, Adopted: true}
		if posted.State == github.Dismissed {
			outcome.Notes = []string{"That review was dismissed. It is not posted again while the result is the same."}
		}
		return outcome, marker.Head == review.Subject.Head && marker.Digest == digest(review)
	}
	return Outcome{}, false
}

// posting is the state of one Post between its attempts.
type posting struct {
	client *github.Client
	repo   schema.Repository
	review schema.Review
	form   form

	url     string // the pull request's
	retries int
	inDoubt bool // a write went unanswered, and may have been stored
	lastErr error
}

// checkPullRequest is the last read before a write, to leave a push the least time.
func (p *posting) checkPullRequest(ctx context.Context) error {
	pull, err := p.client.PullRequest(ctx, p.repo, p.review.Subject.Number)
	if err != nil {
		return err
	}
	if pull.Head != p.review.Subject.Head {
		return fmt.Errorf("%w from %.7s to %.7s, so nothing was posted: review it again", ErrHeadMoved, p.review.Subject.Head, pull.Head)
	}
	p.url = pull.URL
	if pull.Mine {
		p.form.demote(ownPullRequest)
	}
	return nil
}

const (
	ownPullRequest  = "GitHub allows only comments on one's own pull request"
	actionsApproval = "GitHub Actions is not permitted to approve pull requests here"
)

// adapt prepares another attempt after a failed write, or returns why there can be none.
func (p *posting) adapt(ctx context.Context, sent github.NewReview, err error) error {
	switch {
	case errors.Is(err, github.ErrOwnPullRequest) && sent.Event != github.Comment:
		p.form.demote(ownPullRequest)
	case errors.Is(err, github.ErrActionsApproval) && sent.Event != github.Comment:
		p.form.demote(actionsApproval)
	case errors.Is(err, github.ErrRefused) && len(sent.Comments) > 0:
		// GitHub does not say which comment it could not place, and words it in many ways.
		p.form.bodyOnly = true
	case errors.Is(err, github.ErrCommitGone):
		return fmt.Errorf("%w away from %.7s, so nothing was posted: review it again", ErrHeadMoved, sent.Commit)
	case errors.Is(err, github.ErrDraftExists):
		return p.draftError()
	case errors.Is(err, github.ErrUnanswered):
		p.inDoubt = true
		return p.pause(ctx, err)
	case errors.Is(err, github.ErrTooQuick):
		return p.pause(ctx, err)
	default:
		return err
	}
	return nil
}

func (p *posting) pause(ctx context.Context, cause error) error {
	p.retries++
	p.lastErr = cause
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(retryPause):
		return nil
	}
}

func (p *posting) draftError() error {
	return fmt.Errorf("you have a pending review on %s#%d, and GitHub takes no other while it is open: "+
		"submit or discard it at %s/files, then post again", p.repo.FullName(), p.review.Subject.Number, p.url)
}

// withDoubt explains a failure to find out what became of an unanswered write.
func (p *posting) withDoubt(err error) error {
	if !p.inDoubt {
		return err
	}
	return fmt.Errorf("the review may have been posted, and posting again will not duplicate it: %w", err)
}
