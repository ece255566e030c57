package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"gh-review/phases/internal/english"
	"gh-review/phases/internal/github"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// history is what this program has posted on a pull request.
type history struct {
	reviews    []posted // the viewer's, submitted, oldest first
	marked     []posted // likewise, whoever wrote them
	draft      *posted
	usersDraft bool     // a pending review that the user started, or added to
	threads    []thread // whoever started them
	access     access
}

// posted is a review with our marker.
type posted struct {
	github.Message
	marker reviewMarker
}

// thread is a thread whose first comment has our marker.
type thread struct {
	github.Thread
	comment github.Message
	text    string // the comment without its marker
	marker  findingMarker
	waived  bool // someone with write access resolved it, and we had not closed it
}

// isOurs includes what Actions posted. Any workflow can use that name, so such a post never clears anything.
func isOurs(post github.Message) bool { return post.Mine || post.Author.IsActions() }

// own keeps the threads that the viewer may edit.
func own(threads []thread) []thread {
	return slices.DeleteFunc(slices.Clone(threads), func(t thread) bool { return !t.comment.Mine })
}

// usable returns the threads that spare a finding a new one. We cannot reopen one that Actions closed.
func (h history) usable() []thread {
	return slices.DeleteFunc(slices.Clone(h.threads), func(t thread) bool {
		return !isOurs(t.comment) || !t.comment.Mine && t.marker.Closed != ""
	})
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
	h := history{access: access{client, repo, map[string]bool{}}}
	reviews, err := client.Reviews(ctx, repo, number)
	if err != nil {
		return h, err
	}
	commented := false
	for _, review := range reviews {
		marker, _, marked := parseMarker[reviewMarker](review.Body)
		post := posted{review.Message, marker}
		switch {
		case review.State != github.Pending:
			// A draft that is submitted by hand can lose its body, and keep our comments.
			commented = commented || review.Comments.TotalCount > 0 && (marked || isOurs(review.Message))
			if marked {
				h.marked = append(h.marked, post)
			}
			if marked && review.Mine {
				h.reviews = append(h.reviews, post)
			}
		case !review.Mine:
		case marked && review.Comments.TotalCount <= len(marker.Inline):
			h.draft = &post
		default:
			h.usersDraft = true
		}
	}
	if commented {
		h.threads, err = markedThreads(ctx, h.access, number)
	}
	return h, err
}

func markedThreads(ctx context.Context, access access, number int) ([]thread, error) {
	all, err := access.client.Threads(ctx, access.repo, number)
	if err != nil {
		return nil, err
	}
	var threads []thread
	for _, found := range all {
		if len(found.Messages) == 0 || found.Messages[0].State == github.Pending {
			continue
		}
		marker, text, marked := parseMarker[findingMarker](found.Messages[0].Body)
		if !marked {
			continue
		}
		t := thread{Thread: found, comment: found.Messages[0], text: text, marker: marker}
		if t.waived, err = access.waived(ctx, t); err != nil {
			return nil, err
		}
		threads = append(threads, t)
	}
	return threads, nil
}

// access asks GitHub once for each person.
type access struct {
	client *github.Client
	repo   work.Repository
	known  map[string]bool
}

// canWrite is false for an app, and for access that the token cannot see.
func (a access) canWrite(ctx context.Context, who github.Author) (bool, error) {
	if who.Login == "" || who.IsBot() {
		return false, nil
	}
	if can, asked := a.known[who.Login]; asked {
		return can, nil
	}
	can, err := a.client.CanWrite(ctx, a.repo, who.Login)
	if err != nil && !errors.Is(err, github.ErrForbidden) {
		return false, err
	}
	a.known[who.Login] = can
	return can, nil
}

// vouchesFor reports whether a post with a marker can be taken for this program's.
func (a access) vouchesFor(ctx context.Context, post github.Message) (bool, error) {
	if isOurs(post) {
		return true, nil
	}
	return a.canWrite(ctx, post.Author)
}

func (a access) waived(ctx context.Context, t thread) (bool, error) {
	if !t.Resolved || t.marker.Closed != "" {
		return false, nil
	}
	if genuine, err := a.vouchesFor(ctx, t.comment); !genuine {
		return false, err
	}
	return a.canWrite(ctx, github.Author{Login: t.ResolvedBy.Login})
}

// finding returns the finding as it was when the thread began.
func (t thread) finding() (schema.Finding, error) {
	findings, err := unpack(t.marker.Finding)
	if err != nil || len(findings) != 1 {
		return schema.Finding{}, fmt.Errorf("the marker of %s is damaged", t.comment.URL)
	}
	return findings[0], nil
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
