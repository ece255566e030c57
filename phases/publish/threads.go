package publish

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gh-review/schema"
)

// closingRoom is what an inline comment keeps free for the line and the fields that close it.
const closingRoom = 200

var closingLine = regexp.MustCompile(`\A\*\*(Fixed|Dropped|Gone)\*\* at \w+\.\s*`)

// reconcileThreads resolves the threads of findings that are gone and reopens those of findings that are back.
// We mark a comment before resolving its thread and unmark it after reopening,
// so a resolved thread without the mark is always a person's doing.
func (p *posting) reconcileThreads(ctx context.Context, past history) error {
	stand, gone := standing(p.review), slices.Concat(p.review.Fixed, p.review.Findings)
	if newest, ok := past.newest(); ok && rechecked(p.review) {
		// A review that was not posted may have found them fixed.
		earlier, _ := newest.findings() // what cannot be read is left open
		gone = append(gone, earlier...)
	}
	for _, t := range own(past.threads) {
		var err error
		switch id := t.marker.ID; {
		case lists(stand, id):
			err = p.tolerate(p.reopen(ctx, t), "reopen the thread of a finding that is back")
		case lists(gone, id), t.marker.Closed == p.review.Subject.Head:
			err = p.tolerate(p.resolve(ctx, t), "resolve the thread of a finding that is gone")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *posting) resolve(ctx context.Context, t thread) error {
	head := p.review.Subject.Head
	if t.Resolved || t.marker.Closed != "" && t.marker.Closed != head && !lists(p.review.Fixed, t.marker.ID) {
		return nil // one that we closed long ago is open because a person wants it so
	}
	if t.marker.Closed == "" {
		fate := p.fate(t.marker.ID)
		t.marker.Closed, t.marker.Dropped = head, fate == "Dropped"
		if err := p.rewrite(ctx, t, fmt.Sprintf("**%s** at %.7s.\n\n%s", fate, head, t.text)); err != nil {
			return err
		}
	}
	return p.write(ctx, func() error { return p.client.ResolveThread(ctx, t.ID) })
}

// fate is the word for what became of a finding that no longer stands.
func (p *posting) fate(id string) string {
	switch {
	case lists(only(p.review.Fixed, schema.Finding.Stands), id):
		return "Fixed"
	case lists(p.review.Fixed, id), lists(p.review.Findings, id):
		return "Dropped"
	}
	return "Gone"
}

// rechecked reports whether the review knew of all that we had posted, so that its silence means something.
func rechecked(review schema.Review) bool {
	return !slices.ContainsFunc(review.Coverage.Gaps, func(gap schema.Gap) bool { return gap.Kind == schema.PreviousUnread })
}

func (p *posting) reopen(ctx context.Context, t thread) error {
	if t.marker.Closed == "" {
		return nil
	}
	if t.Resolved {
		if err := p.write(ctx, func() error { return p.client.ReopenThread(ctx, t.ID) }); err != nil {
			return err
		}
	}
	t.marker.Closed, t.marker.Dropped = "", false
	return p.rewrite(ctx, t, strings.TrimPrefix(t.text, closingLine.FindString(t.text)))
}

func (p *posting) rewrite(ctx context.Context, t thread, text string) error {
	return p.write(ctx, func() error { return p.client.EditThreadComment(ctx, t.comment.ID, text+mark(t.marker)) })
}
