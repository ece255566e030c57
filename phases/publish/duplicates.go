package publish

import (
	"context"
	"fmt"
)

// removeDuplicates leaves each finding one thread when two machines have posted at the same moment.
// Whoever writes last sees both sets. The oldest thread is never deleted, so both may tidy at once.
func (p *posting) removeDuplicates(ctx context.Context, past history) error {
	threads := past.threads
	if p.inlined {
		var err error
		if threads, err = markedThreads(ctx, past.access, p.review.Subject.Number); err != nil {
			p.note(fmt.Sprintf("Could not look for comments that another run posted at the same time: %v.", err))
			return ctx.Err()
		}
	}
	seen := map[string]bool{}
	for _, t := range (history{threads: threads}).usable() {
		isCopy := seen[t.marker.ID]
		seen[t.marker.ID] = true
		if !isCopy || !t.comment.Mine || t.Resolved || len(t.Messages) > 1 {
			continue // what a person answered or resolved stays
		}
		err := p.write(ctx, func() error { return p.client.DeleteThreadComment(ctx, t.comment.ID) })
		if err := p.tolerate(err, "delete a comment that was posted twice"); err != nil {
			return err
		}
	}
	return nil
}
