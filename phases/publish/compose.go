package publish

import (
	"slices"

	"gh-review/phases/internal/github"
	"gh-review/phases/internal/render"
	"gh-review/schema"
)

const maxInline = 30

// form is how a review is put to GitHub. Each refusal makes it plainer.
type form struct {
	event    string
	notice   string // why the event is not the verdict's own
	bodyOnly bool
}

func eventFor(review schema.Review) string {
	switch {
	case review.Verdict == schema.Reject:
		return github.RequestChanges
	case review.Verdict == schema.Approve, review.Verdict == schema.ApproveWithNotes && onlySuggestions(review):
		return github.Approve
	}
	return github.Comment
}

func onlySuggestions(review schema.Review) bool {
	return !slices.ContainsFunc(review.Findings, schema.Finding.Serious) &&
		!slices.ContainsFunc(review.Criteria, func(c schema.Criterion) bool { return c.Vague }) &&
		!slices.ContainsFunc(review.Checklist, func(item schema.Item) bool {
			return item.Result == schema.Inconclusive || item.Result == schema.Fail && item.Severity != schema.Suggestion
		})
}

// demote turns an approval or a change request into a comment that says why it is one.
func (f *form) demote(because string) {
	switch f.event {
	case github.Approve:
		f.notice = "Posted as a comment, not an approval, because " + because + "."
	case github.RequestChanges:
		f.notice = "Posted as a comment, not a change request, because " + because + ". The verdict is still REJECT."
	}
	f.event = github.Comment
}

func (f *form) notes() []string {
	var notes []string
	if f.notice != "" {
		notes = append(notes, f.notice)
	}
	if f.bodyOnly {
		notes = append(notes, "GitHub refused the inline comments, so the findings are in the review's body.")
	}
	return notes
}

// compose counts limits in bytes, which are never fewer than GitHub's characters.
func (f *form) compose(review schema.Review) github.NewReview {
	request := github.NewReview{Commit: review.Subject.Head, Event: f.event}
	inline := map[string]bool{}
	for _, finding := range review.Findings {
		if !f.bodyOnly && finding.Serious() && finding.InDiff && len(request.Comments) < maxInline {
			request.Comments = append(request.Comments, inlineComment(finding))
			inline[finding.ID] = true
		}
	}
	marker := markReview(review, f.event)
	options := render.BodyOptions{Inline: inline, Notice: f.notice, Limit: github.BodyLimit - len(marker)}
	request.Body = render.ReviewBody(review, options) + marker
	return request
}

func inlineComment(finding schema.Finding) github.NewComment {
	comment := github.NewComment{Path: finding.Path, Line: max(finding.Line, finding.EndLine), Side: github.Right}
	if finding.Side == schema.OldSide {
		comment.Side = github.Left
	}
	if finding.Line < comment.Line {
		comment.StartLine, comment.StartSide = finding.Line, comment.Side
	}
	marker := markFinding(finding)
	comment.Body = render.Comment(finding, github.BodyLimit-len(marker)) + marker
	return comment
}
