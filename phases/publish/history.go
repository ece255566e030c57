package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"gh-review/phases/internal/english"
	"gh-review/phases/internal/github"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// history is what we have posted on a pull request.
type history struct {
	reviews    []posted // submitted, oldest first
	draft      *posted
	usersDraft bool // a pending review that the user started, or added to
	threads    []thread
}

// posted is a review of ours.
type posted struct {
	github.Message
	marker reviewMarker
}

// thread is a thread that one of our inline comments started.
type thread struct {
	github.Thread
	comment github.Message
	text    string // the comment without its marker
	marker  findingMarker
	waived  bool // someone with write access resolved it, and we had not closed it
}

// newest has overruled every other review of ours.
func (h history) newest() (posted, bool) {
	if len(h.reviews) == 0 {
		return posted{}, false
	}
	return h.reviews[len(h.reviews)-1], true
}

// look returns the reviews even if it cannot read the threads.
func look(ctx context.Context, client *github.Client, repo work.Repository, number int) (history, error) {
	var h history
	reviews, err := client.Reviews(ctx, repo, number)
	if err != nil {
		return h, err
	}
	commented := false
	for _, review := range reviews {
		marker, _, ours := readMarker[reviewMarker](review.Message)
		switch {
		case !review.Mine:
		case review.State != github.Pending:
			// A draft that is submitted by hand can lose its body, and keep our comments.
			commented = commented || review.Comments.TotalCount > 0
			if ours {
				h.reviews = append(h.reviews, posted{review.Message, marker})
			}
		case ours && review.Comments.TotalCount <= len(marker.Inline):
			h.draft = &posted{review.Message, marker}
		default:
			h.usersDraft = true
		}
	}
	if commented {
		h.threads, err = ourThreads(ctx, client, repo, number)
	}
	return h, err
}

func ourThreads(ctx context.Context, client *github.Client, repo work.Repository, number int) ([]thread, error) {
	all, err := client.Threads(ctx, repo, number)
	if err != nil {
		return nil, err
	}
	var threads []thread
	canWrite := map[string]bool{}
	for _, t := range all {
		if len(t.Messages) == 0 || t.Messages[0].State == github.Pending {
			continue
		}
		marker, text, ours := readMarker[findingMarker](t.Messages[0])
		if !ours {
			continue
		}
		login := t.ResolvedBy.Login
		byHand := t.Resolved && marker.Closed == "" && login != ""
		if _, asked := canWrite[login]; byHand && !asked {
			// Access that cannot be seen is not assumed.
			if canWrite[login], err = client.CanWrite(ctx, repo, login); err != nil && !errors.Is(err, github.ErrForbidden) {
				return nil, err
			}
		}
		threads = append(threads, thread{t, t.Messages[0], text, marker, byHand && canWrite[login]})
	}
	return threads, nil
}

// Recollection is what our own posts say of earlier reviews. It is never a verdict.
type Recollection struct {
	Earlier  work.Earlier
	Resolved []schema.Finding // someone with write access resolved their threads, and the lines have not changed
}

// Recall reads our newest submitted review and our threads. With an error it still returns what it could read.
func Recall(ctx context.Context, client *github.Client, pr work.PullRequest) (Recollection, error) {
	past, err := look(ctx, client, pr.Repository, pr.Number)
	var r Recollection
	if newest, ok := past.newest(); ok {
		findings, listErr := newest.findings()
		r.Earlier = work.Earlier{Head: clip(newest.marker.Head, maxName), Thorough: newest.marker.Thorough, Standing: findings}
		err = cmp.Or(err, listErr)
	}
	for _, t := range past.threads {
		findings, damage := unpack(t.marker.Finding)
		switch {
		case t.marker.Closed == "" && !t.waived:
		case damage != nil || len(findings) != 1:
			err = cmp.Or(err, fmt.Errorf("the marker of %s is damaged", t.comment.URL))
		case t.waived && !t.Outdated:
			r.Resolved = append(r.Resolved, findings...)
		case !t.waived && !t.marker.Dropped && !lists(slices.Concat(r.Earlier.Standing, r.Earlier.Closed), t.marker.ID):
			r.Earlier.Closed = append(r.Earlier.Closed, findings...)
		}
	}
	return r, err
}

// findings returns those that stood in the review, with an error unless they are all there.
func (p posted) findings() ([]schema.Finding, error) {
	findings, err := unpack(p.marker.Findings)
	if err != nil {
		return findings, fmt.Errorf("the marker of %s is damaged: %w", p.URL, err)
	}
	if p.marker.Unlisted > 0 {
		return findings, fmt.Errorf("the marker of %s had no room for %s", p.URL, english.Count(p.marker.Unlisted, "finding"))
	}
	return findings, nil
}
