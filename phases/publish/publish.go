// Package publish records a verdict on GitHub as one review of one commit, and keeps
// our earlier posts true. It looks before every write, so running it again never duplicates one.
//
// A push during a request can leave that write on the reviewed commit, never on the new one, and an approval is then
// dismissed. Of two threads for one finding, the later is deleted unless someone answered or resolved it. A thread that
// a person resolved is never reopened, but without write access that settles nothing. Any workflow can post as
// github-actions, so its findings are ruled on again and it clears nothing. Markers of answers and dismissals count
// from anyone with write access. Hidden comments and posts that end in a marker get no answer.
//
// The handoff comment is edited for each later commit. A pull request that is made a draft again stays one until a
// later commit passes.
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

// Options says how to post.
type Options struct {
	Pending   bool // leave the review as a draft, and change nothing that others can see
	Comment   bool // neither approve nor request changes
	SkipClean bool // post no review without findings, unless it must supersede one of ours
	// Guard runs before every write and after the last. Its error ends the work
	// and is returned wrapped. The default checks that the head has not moved.
	Guard func(context.Context) error
}

// Outcome is what now stands on GitHub. Its URL is empty if there was nothing to post.
type Outcome struct {
	Event, URL string   // the event of a draft is github.Pending
	Adopted    bool     // an earlier run had posted this result
	Answers    []string // the addresses of the answers that this run gave to replies
	Notes      []string // sentences for the user, which come with an error too
}

// Made says, for each event, what posting it did.
var Made = map[string]string{
	github.Approve:        "Posted as an approval",
	github.RequestChanges: "Posted as a request for changes",
	github.Comment:        "Posted as a comment",
	github.Pending:        "Left as your pending review",
}

// Tell gives the outcome's warnings, and returns the sentence for what it did, if anything.
func (o Outcome) Tell(warn func(string), made, adopted string) []string {
	for _, note := range o.Notes {
		warn(note)
	}
	var done []string
	for _, url := range o.Answers {
		done = append(done, "Answered a reply: "+url)
	}
	switch {
	case o.URL == "":
		return done
	case o.Adopted:
		return append(done, adopted+": "+o.URL)
	}
	return append(done, made+": "+o.URL)
}

// Post submits the review, unless it has no verdict or is already there. It also
// resolves and reopens our threads, and dismisses our reviews that no longer hold.
func Post(ctx context.Context, client *github.Client, repo work.Repository, review schema.Review, options Options) (Outcome, error) {
	if review.Verdict == schema.NoVerdict {
		return Outcome{}, nil
	}
	p := posting{writer: writer{Options: options, client: client, repo: repo, review: review}, form: form{event: eventFor(review)}}
	if options.Comment {
		p.form = form{event: github.Comment, byChoice: true}
	}
	pull, err := p.pullRequest(ctx)
	if err != nil {
		return Outcome{}, err
	}
	if p.url = pull.URL; pull.Mine {
		p.form.demote(ownPullRequest)
	}
	err = p.untilDone(ctx, p.pass)
	if p.stopped != nil && p.sent && p.outcome.Event == github.Approve {
		p.withdraw(ctx)
	}
	if p.outcome.Notes = p.notes; p.sent && p.outcome.URL != "" {
		p.outcome.Notes = slices.Concat(p.form.notes(), p.notes)
	}
	p.outcome.Answers = p.answers
	return p.outcome, err
}

// posting is the state of one Post between its passes.
type posting struct {
	writer
	form    form
	url     string // the pull request's
	sent    bool   // this run has sent a review, which may have been stored
	inlined bool   // and it had inline comments
	id      string // of the review that holds this result
	answers []string
	outcome Outcome
}

// pass orders its writes so that stopping after any of them loses nothing. Threads come
// before the review, whose marker forgets what was fixed; a change request is lifted last.
func (p *posting) pass(ctx context.Context) error {
	past, err := look(ctx, p.client, p.repo, p.review.Subject.Number)
	if err != nil && p.sent {
		return fmt.Errorf("the review may have been posted, and posting again will not duplicate it: %w", err)
	} else if err != nil {
		return err
	}
	adopted, err := p.adopt(ctx, past)
	if err != nil {
		return err
	}
	needed := !adopted && !p.skips(past)
	if needed && past.usersDraft {
		return p.draftError()
	}
	if draft := past.draft; draft != nil && (!needed || !p.isCurrent(*draft)) {
		if err := p.write(ctx, func() error { return p.client.DeleteReview(ctx, draft.ID) }); err != nil {
			return err
		}
		past.draft = nil
	}
	steps := []func(context.Context, history) error{p.dismissApprovals, p.answerReplies, p.reconcileThreads, p.send, p.removeDuplicates, p.dismissChangeRequests}
	if p.Pending {
		steps = []func(context.Context, history) error{p.send}
	}
	for _, step := range steps {
		if err := step(ctx, past); err != nil {
			return err
		}
	}
	return nil
}

func (p *posting) isCurrent(review posted) bool {
	return review.marker.Head == p.review.Subject.Head && review.marker.Digest == digest(p.review)
}

// adopt looks only at our newest review. An older one with the same result
// has been overruled by it, and no longer tells readers the verdict.
func (p *posting) adopt(ctx context.Context, past history) (bool, error) {
	newest, ok := past.newest()
	if !ok || !p.isCurrent(newest) {
		return false, nil
	}
	if newest.marker.ByChoice && p.form.event != github.Comment {
		return false, nil // it was a mere comment, and now the verdict is to count
	}
	if p.Comment && (newest.State == github.Approved || newest.State == github.ChangesRequested) {
		p.note("The same result is already there as more than a comment. If it should not count, dismiss it on GitHub.")
	}
	if newest.State == github.Dismissed {
		messages, err := p.client.Dismissals(ctx, p.repo, p.review.Subject.Number)
		if err != nil || slices.Contains(ourDismissals, messages[newest.ID]) {
			return false, err
		}
		p.note("That review was dismissed. It is not posted again while the result is the same.")
	}
	p.id, p.outcome = newest.ID, Outcome{Event: newest.marker.Event, URL: newest.URL, Adopted: !p.sent}
	return true, nil
}

// skips reports whether the review is clean, unwanted, and contradicts nothing that we said before.
func (p *posting) skips(past history) bool {
	if !p.SkipClean || p.review.Verdict == schema.Reject || len(standing(p.review)) > 0 {
		return false
	}
	newest, _ := past.newest()
	said := newest.marker
	return said.Findings == "" && said.Verdict != schema.Reject && (said.Event != github.Approve || p.form.event == github.Approve)
}

// send creates the review, or submits our draft of it.
func (p *posting) send(ctx context.Context, past history) error {
	if p.id != "" || p.skips(past) {
		return nil
	}
	inline := p.form.placeInline(p.review, past)
	if past.draft != nil {
		if p.Pending {
			p.outcome = Outcome{Event: github.Pending, URL: past.draft.URL, Adopted: !p.sent}
			return nil
		}
		inline = only(p.review.Findings, func(f schema.Finding) bool { return slices.Contains(past.draft.marker.Inline, f.ID) })
	}
	request, event := p.form.compose(p.review, past, inline), p.form.event
	if p.Pending {
		request.Event, event = "", github.Pending
	}
	var stored github.Message
	err := p.write(ctx, func() (err error) {
		p.sent = true
		p.inlined = len(inline) > 0
		if past.draft != nil {
			stored, request.Comments = past.draft.Message, nil
			return p.client.SubmitReview(ctx, stored.ID, request.Event, request.Body)
		}
		stored, err = p.client.CreateReview(ctx, p.repo, p.review.Subject.Number, request)
		return err
	})
	if err != nil {
		return p.adapt(request, err)
	}
	p.id, p.outcome = stored.ID, Outcome{Event: event, URL: stored.URL}
	return nil
}

const (
	ownPullRequest  = "GitHub allows only comments on one's own pull request"
	actionsApproval = "GitHub Actions is not permitted to approve pull requests here"
)

// adapt prepares another pass after a refused review, or returns why there can be none.
func (p *posting) adapt(sent github.NewReview, err error) error {
	switch {
	case p.stopped != nil:
		return err
	case errors.Is(err, github.ErrOwnPullRequest) && p.form.event != github.Comment:
		p.form.demote(ownPullRequest)
	case errors.Is(err, github.ErrActionsApproval) && p.form.event != github.Comment:
		p.form.demote(actionsApproval)
	case errors.Is(err, github.ErrRefused) && len(sent.Comments) > 0:
		// GitHub does not say which comment it could not place, and words it in many ways.
		p.form.bodyOnly = true
	case errors.Is(err, github.ErrCommitGone):
		return fmt.Errorf("%w away from %.7s, so nothing was posted: review it again", ErrHeadMoved, sent.Commit)
	case errors.Is(err, github.ErrDraftExists):
		return p.draftError()
	default:
		return err
	}
	return errAgain
}

func (p *posting) draftError() error {
	return fmt.Errorf("you have a pending review on %s#%d, and GitHub takes no other while it is open: "+
		"submit or discard it at %s/files, then post again", p.repo.FullName(), p.review.Subject.Number, p.url)
}
