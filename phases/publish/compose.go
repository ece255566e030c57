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
	byChoice bool   // it is a comment because the user wants one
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
		f.notice = "Posted as a comment, not a request for changes, because " + because + ". The changes are still needed."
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

// placeInline picks the findings that get a comment of their own: those that have never had one.
func (f *form) placeInline(review schema.Review, past history) []schema.Finding {
	if f.bodyOnly {
		return nil
	}
	fresh := only(review.Findings, func(finding schema.Finding) bool {
		return finding.Serious() && finding.InDiff && !slices.ContainsFunc(past.usable(), func(t thread) bool { return t.marker.ID == finding.ID })
	})
	return fresh[:min(len(fresh), maxInline)]
}

// compose counts limits in bytes, which are never fewer than GitHub's characters.
func (f *form) compose(review schema.Review, past history, inline []schema.Finding) github.NewReview {
	request := github.NewReview{Commit: review.Subject.Head, Event: f.event}
	options := render.BodyOptions{Notice: f.notice, Inline: map[string]bool{}, Earlier: map[string]string{}, Waived: map[string]bool{}}
	var ids []string
	for _, finding := range inline {
		request.Comments = append(request.Comments, inlineComment(review, finding))
		ids, options.Inline[finding.ID] = append(ids, finding.ID), true
	}
	for _, t := range past.usable() {
		if t.waived {
			options.Waived[t.marker.ID] = true
		} else {
			options.Earlier[t.marker.ID] = t.comment.URL
		}
	}
	marker := markReview(review, *f, ids)
	options.Limit = github.BodyLimit - len(marker)
	request.Body = render.ReviewBody(sinceLastPost(review, past), options) + marker
	return request
}

// sinceLastPost tells the findings' history as the pull request's readers know it: not every review is posted.
func sinceLastPost(review schema.Review, past history) schema.Review {
	last, _ := past.newest()
	said, err := last.findings()
	fixed := review.Fixed
	review.PreviousHead, review.Fixed = last.marker.Head, nil
	if err != nil || !rechecked(review) {
		review.PreviousHead, said = "", nil
	}
	review.Findings = slices.Clone(review.Findings)
	for i, f := range review.Findings {
		switch {
		case lists(said, f.ID):
			review.Findings[i].History = schema.StillOpen
		case f.History != schema.Returned:
			review.Findings[i].History = schema.Fresh
		}
	}
	told := only(review.Findings, func(f schema.Finding) bool { return f.Stands() || f.Triage.By != "" })
	for _, f := range only(said, func(f schema.Finding) bool { return !lists(told, f.ID) }) {
		if !lists(only(fixed, schema.Finding.Stands), f.ID) {
			f.Ruling = schema.Rejected
		}
		review.Fixed = append(review.Fixed, f)
	}
	return review
}

func inlineComment(review schema.Review, finding schema.Finding) github.NewComment {
	comment := github.NewComment{Path: finding.Path, Line: max(finding.Line, finding.EndLine), Side: github.Right}
	if finding.Side == schema.OldSide {
		comment.Side = github.Left
	}
	if finding.Line < comment.Line {
		comment.StartLine, comment.StartSide = finding.Line, comment.Side
	}
	marker := mark(findingMarker{ID: finding.ID, Finding: pack(finding)})
	comment.Body = render.Comment(review, finding, github.BodyLimit-len(marker)-closingRoom) + marker
	return comment
}
