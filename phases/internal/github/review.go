package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"gh-review/phases/internal/work"
)

// BodyLimit is the most characters that GitHub takes in a review's or a comment's body.
const BodyLimit = 65536

// The events that submit a review.
const (
	Approve        = "APPROVE"
	RequestChanges = "REQUEST_CHANGES"
	Comment        = "COMMENT"
)

// The states of a review.
const (
	Approved         = "APPROVED"
	ChangesRequested = "CHANGES_REQUESTED"
	Pending          = "PENDING"
	Dismissed        = "DISMISSED"
)

// The sides of a diff.
const (
	Left  = "LEFT"
	Right = "RIGHT"
)

// Review is a review that GitHub holds.
type Review struct {
	Message
	Comments struct{ TotalCount int }
}

const reviewsQuery = `query Reviews($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviews(first: 100, after: $after) {
        nodes { id url state body viewerDidAuthor createdAt author { __typename login } comments(first: 1) { totalCount } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`

// Reviews lists every review of a pull request, oldest first, with the viewer's draft.
func (c *Client) Reviews(ctx context.Context, repo work.Repository, number int) ([]Review, error) {
	return pullPages[Review](ctx, c, reviewsQuery, "reviews", repo, number)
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

// CreateReview sends a review once and returns its id and address. After ErrUnanswered
// the review may exist: list the reviews before sending it again.
func (c *Client) CreateReview(ctx context.Context, repo work.Repository, number int, review NewReview) (Message, error) {
	path := fmt.Sprintf("repos/%s/%s/pulls/%d/reviews", url.PathEscape(repo.Owner), url.PathEscape(repo.Name), number)
	var reply struct {
		ID  string `json:"node_id"`
		URL string `json:"html_url"`
	}
	err := c.write(ctx, http.MethodPost, path, review, &reply)
	if errors.Is(err, ErrForbidden) || errors.Is(err, ErrNotFound) {
		return Message{}, explain(ErrForbidden, "the token may not post a review on %s#%d: it needs %s "+
			"(in Actions, a fork's pull_request run never has it)", repo.FullName(), number, toWrite)
	}
	return Message{ID: reply.ID, URL: reply.URL}, nameRefusal(err)
}

func nameRefusal(err error) error {
	for _, refusal := range refusals {
		if errors.Is(err, ErrRefused) && strings.Contains(err.Error(), refusal.words) {
			return explain(refusal.kind, "%v", err)
		}
	}
	return err
}

// SubmitReview submits the viewer's draft, with a new body.
func (c *Client) SubmitReview(ctx context.Context, id, event, body string) error {
	const mutation = `mutation SubmitReview($input: SubmitPullRequestReviewInput!) { submitPullRequestReview(input: $input) { clientMutationId } }`
	return nameRefusal(c.mutate(ctx, mutation, variables{"pullRequestReviewId": id, "event": event, "body": body}, nil, toWrite))
}

// DeleteReview discards the viewer's draft and its comments.
func (c *Client) DeleteReview(ctx context.Context, id string) error {
	const mutation = `mutation DeleteReview($input: DeletePullRequestReviewInput!) { deletePullRequestReview(input: $input) { clientMutationId } }`
	return c.mutate(ctx, mutation, variables{"pullRequestReviewId": id}, nil, toWrite)
}

// DismissReview stops an approval or a change request from counting.
func (c *Client) DismissReview(ctx context.Context, id, message string) error {
	const mutation = `mutation DismissReview($input: DismissPullRequestReviewInput!) { dismissPullRequestReview(input: $input) { clientMutationId } }`
	return c.mutate(ctx, mutation, variables{"pullRequestReviewId": id, "message": message}, nil, toDismiss)
}

const dismissalsQuery = `query Dismissals($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      timelineItems(itemTypes: [REVIEW_DISMISSED_EVENT], first: 100, after: $after) {
        nodes { ... on ReviewDismissedEvent { dismissalMessage review { id } } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`

// Dismissals returns the message with which each review was dismissed, by the review's id.
func (c *Client) Dismissals(ctx context.Context, repo work.Repository, number int) (map[string]string, error) {
	type event struct {
		DismissalMessage string
		Review           struct{ ID string }
	}
	events, err := pullPages[event](ctx, c, dismissalsQuery, "timelineItems", repo, number)
	messages := map[string]string{}
	for _, e := range events {
		messages[e.Review.ID] = e.DismissalMessage
	}
	return messages, err
}
