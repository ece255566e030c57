package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"gh-review/schema"
)

// BodyLimit is the most characters that GitHub takes in a review's or a comment's body.
const BodyLimit = 65536

// The events that submit a review.
const (
	Approve        = "APPROVE"
	RequestChanges = "REQUEST_CHANGES"
	Comment        = "COMMENT"
)

// The states of a review that does not count on the pull request.
const (
	Pending   = "PENDING"
	Dismissed = "DISMISSED"
)

// The sides of a diff.
const (
	Left  = "LEFT"
	Right = "RIGHT"
)

// Review is a review that GitHub holds.
type Review struct {
	URL, State, Body string
	Mine             bool `json:"viewerDidAuthor"`
}

const reviewsQuery = `query Reviews($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviews(first: 100, after: $after) {
        nodes { url state body viewerDidAuthor }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`

// Reviews lists every review of a pull request, oldest first, with the viewer's draft.
func (c *Client) Reviews(ctx context.Context, repo schema.Repository, number int) ([]Review, error) {
	type reply struct {
		Repository struct {
			PullRequest struct{ Reviews page[Review] }
		}
	}
	reviews, err := readPages(ctx, c, reviewsQuery, pullVariables(repo, number),
		func(r reply) page[Review] { return r.Repository.PullRequest.Reviews })
	return reviews, c.nameMissing(err, repo, number)
}

// NewReview is a review to create. Without an event it stays a draft.
type NewReview struct {
	Commit   string       `json:"commit_id"`
	Event    string       `json:"event,omitempty"`
	Body     string       `json:"body"`
	Comments []NewComment `json:"comments,omitempty"`
}

// NewComment is an inline comment. Line ends its range; a single line has no start.
type NewComment struct {
	Path      string `json:"path"`
	Body      string `json:"body"`
	Line      int    `json:"line"`
	Side      string `json:"side"`
	StartLine int    `json:"start_line,omitempty"`
	StartSide string `json:"start_side,omitempty"`
}

// The reasons for which GitHub refuses a review. Any other one, such as a
// comment outside the diff, wraps ErrRefused.
var (
	ErrOwnPullRequest  = errors.New("the viewer wrote the pull request")
	ErrActionsApproval = errors.New("approval by Actions is not allowed")
	ErrDraftExists     = errors.New("the viewer has a draft review")
	ErrCommitGone      = errors.New("the commit left the pull request")
	ErrTooQuick        = errors.New("reviews were submitted too quickly")
)

// refusals maps words of GitHub's message, which has no code, to the reason.
var refusals = []struct {
	words string
	kind  error
}{
	{"your own pull request", ErrOwnPullRequest},
	{"not permitted to approve", ErrActionsApproval},
	{"one pending review", ErrDraftExists},
	{"is not part of the pull request", ErrCommitGone},
	{"submitted too quickly", ErrTooQuick},
}

// CreateReview sends a review once and returns its address. After ErrUnanswered
// the review may exist: list the reviews before sending it again.
func (c *Client) CreateReview(ctx context.Context, repo schema.Repository, number int, review NewReview) (string, error) {
	path := fmt.Sprintf("repos/%s/%s/pulls/%d/reviews", url.PathEscape(repo.Owner), url.PathEscape(repo.Name), number)
	var reply struct {
		URL string `json:"html_url"`
	}
	err := c.write(ctx, http.MethodPost, path, review, &reply)
	switch {
	case errors.Is(err, ErrForbidden), errors.Is(err, ErrNotFound):
		return "", explain(ErrForbidden, "the token may not post a review on %s#%d: it needs the `pull-requests: write` permission, "+
			"or the `repo` scope (in Actions, a fork's pull_request run never has it)", repo.FullName(), number)
	case errors.Is(err, ErrRefused):
		for _, refusal := range refusals {
			if strings.Contains(err.Error(), refusal.words) {
				return "", explain(refusal.kind, "%v", err)
			}
		}
	}
	return reply.URL, err
}
