package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"gh-review/phases/internal/github"
	"gh-review/phases/internal/retry"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// ErrHeadMoved means that the pull request's head is not the reviewed commit.
var ErrHeadMoved = errors.New("the pull request's head moved")

// errAgain asks for another pass at once, because the next one will write something else.
var errAgain = errors.New("try again")

const (
	maxRetries = 2
	// retryPause gives a write that went unanswered the time to show up.
	retryPause = time.Second
)

// writer makes the writes that belong to one reviewed revision.
type writer struct {
	Options
	client *github.Client
	repo   work.Repository
	review schema.Review

	notes   []string
	wrote   bool  // a write was sent, whatever became of it
	stopped error // the guard's
	retries int
	lastErr error // of the write that was last retried
}

// untilDone repeats a pass, which looks and then writes what is missing, until none of its writes is in doubt.
func (w *writer) untilDone(ctx context.Context, pass func(context.Context) error) error {
	for {
		switch err := pass(ctx); {
		case err == nil && w.wrote:
			return w.guard(ctx)
		case !errors.Is(err, errAgain):
			return err
		}
	}
}

// write sends one request, if the revision is still the reviewed one.
func (w *writer) write(ctx context.Context, send func() error) error {
	if w.retries > maxRetries {
		return fmt.Errorf("gave up after %d attempts: %w", w.retries, w.lastErr)
	}
	if err := w.guard(ctx); err != nil {
		return err
	}
	w.wrote = true
	err := send()
	if !errors.Is(err, github.ErrUnanswered) && !errors.Is(err, github.ErrTooQuick) {
		return err
	}
	w.retries, w.lastErr = w.retries+1, err
	return cmp.Or(retry.Sleep(ctx, retryPause), errAgain)
}

func (w *writer) guard(ctx context.Context) error {
	var err error
	if w.Guard != nil {
		err = w.Guard(ctx)
	} else {
		_, err = w.pullRequest(ctx)
	}
	if err != nil {
		w.stopped = fmt.Errorf("posting stopped: %w", err)
	}
	return w.stopped
}

// pullRequest reads the pull request, and fails if its head has moved.
func (w *writer) pullRequest(ctx context.Context) (work.PullRequest, error) {
	pull, err := w.client.PullRequest(ctx, w.repo, w.review.Subject.Number)
	if err == nil && pull.Head != w.review.Subject.Head {
		err = fmt.Errorf("%w from %.7s to %.7s: review it again", ErrHeadMoved, w.review.Subject.Head, pull.Head)
	}
	return pull, err
}

// tolerate turns GitHub's refusal of a write that the review can do without into a note.
func (w *writer) tolerate(err error, what string) error {
	if w.stopped != nil || !errors.Is(err, github.ErrForbidden) && !errors.Is(err, github.ErrRefused) {
		return err
	}
	w.note(fmt.Sprintf("Could not %s: %v.", what, err))
	return nil
}

func (w *writer) note(text string) {
	if !slices.Contains(w.notes, text) {
		w.notes = append(w.notes, text)
	}
}
