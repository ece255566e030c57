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

// RecordDismissal writes the viewer's dismissal as the command that every machine honours: in the finding's
// thread, or else in the conversation. If review is of the current head, it also resolves the viewer's
// thread and lifts the viewer's change requests that no longer hold. It posts no review.
func RecordDismissal(ctx context.Context, client *github.Client, pr work.PullRequest, review schema.Review, f schema.Finding, reason string) (Outcome, error) {
	isCurrent := review.Verdict != schema.NoVerdict && review.Subject.Head == pr.Head
	review.Subject.Number, review.Subject.Head = pr.Number, pr.Head
	p := posting{writer: writer{client: client, repo: pr.Repository, review: review}, url: pr.URL}
	err := p.untilDone(ctx, func(ctx context.Context) error {
		past, err := look(ctx, client, pr.Repository, pr.Number)
		if err == nil {
			err = p.writeCommand(ctx, past, pr, f, reason)
		}
		if err != nil || !isCurrent {
			return err
		}
		for _, t := range own(past.threads) {
			if t.marker.ID != f.ID {
				continue
			}
			if err := p.tolerate(p.resolve(ctx, t), "resolve the thread"); err != nil {
				return err
			}
		}
		return p.dismissChangeRequests(ctx, past)
	})
	p.outcome.Notes = p.notes
	return p.outcome, err
}

func (p *posting) writeCommand(ctx context.Context, past history, pr work.PullRequest, f schema.Finding, reason string) (err error) {
	threads := past.usable()
	at := slices.IndexFunc(threads, func(t thread) bool { return t.marker.ID == f.ID })
	posts, err := p.client.Comments(ctx, p.repo, pr.Number)
	if err != nil {
		return err
	}
	for _, t := range past.threads {
		posts = append(posts, t.Messages...)
	}
	for _, post := range posts {
		old, found := attached(post)
		if found && post.Mine && isUnchanged(old, recordOf(f).finding()) {
			p.outcome = Outcome{URL: post.URL, Adopted: !p.wrote}
			return p.noteAccess(ctx, past, post.Author)
		}
	}
	if p.outcome.URL != "" {
		return nil // it is written, and does not show yet
	}
	if at >= 0 && (past.usersDraft || past.draft != nil) {
		return p.draftError()
	}
	marker := mark(dismissalMarker{pack(f)})
	reason = clip(oneLine(reason), maxCode)
	err = p.write(ctx, func() (err error) {
		if at >= 0 {
			p.outcome.URL, err = p.client.Reply(ctx, threads[at].ID, dismissCommand+" "+reason+marker)
		} else {
			p.outcome.URL, err = p.client.AddComment(ctx, pr.NodeID, dismissCommand+" "+f.ID+" "+reason+marker)
		}
		return err
	})
	if err != nil && !errors.Is(err, errAgain) {
		return fmt.Errorf("the finding is dismissed on this machine, but not on GitHub: %w", err)
	}
	return errAgain // the next look shows who the viewer is
}

// isUnchanged reports whether a dismissal of the old finding surely covers the new one.
func isUnchanged(old, f schema.Finding) bool {
	samePlace := old.Neighbours == f.Neighbours || !old.Repeated && !f.Repeated
	return old.ID == f.ID && old.Severity == f.Severity && old.Quote == f.Quote && old.Masked == f.Masked && samePlace
}

func (p *posting) noteAccess(ctx context.Context, past history, viewer github.Author) error {
	can, err := past.access.canWrite(ctx, viewer)
	if err == nil && !can {
		p.note("GitHub does not show you with write access, so the dismissal holds only on this machine.")
	}
	return err
}
