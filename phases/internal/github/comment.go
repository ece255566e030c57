package github

import (
	"context"
	"time"

	"gh-review/phases/internal/work"
)

// MarkerPrefix opens the hidden line that ends everything this program posts.
const MarkerPrefix = "<!-- gh-review:"

// Message is what a review, a comment and a comment in a thread have in common.
type Message struct {
	ID, URL, Body string
	State         string // empty for a comment in the conversation
	Author        Author
	CreatedAt     time.Time
	Mine          bool `json:"viewerDidAuthor"`
	Hidden        bool `json:"isMinimized"`
}

// Author is empty for a deleted account.
type Author struct {
	Login string
	Kind  string `json:"__typename"`
}

// IsBot reports whether the author is an app.
func (a Author) IsBot() bool { return a.Kind == "Bot" }

// IsActions reports whether the author is a workflow, which may be any of the repository's.
func (a Author) IsActions() bool { return a.IsBot() && a.Login == "github-actions" }

const commentsQuery = `query Comments($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      comments(first: 100, after: $after) {
        nodes { id url body viewerDidAuthor isMinimized createdAt author { __typename login } }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`

// Comments lists the comments of a pull request's conversation, oldest first.
func (c *Client) Comments(ctx context.Context, repo work.Repository, number int) ([]Message, error) {
	return pullPages[Message](ctx, c, commentsQuery, "comments", repo, number)
}

// AddComment comments in a pull request's conversation, and returns the comment's address.
func (c *Client) AddComment(ctx context.Context, pullID, body string) (string, error) {
	const mutation = `mutation AddComment($input: AddCommentInput!) { addComment(input: $input) { commentEdge { node { url } } } }`
	var reply struct {
		AddComment struct{ CommentEdge struct{ Node Message } }
	}
	err := c.mutate(ctx, mutation, variables{"subjectId": pullID, "body": body}, &reply, toWrite)
	return reply.AddComment.CommentEdge.Node.URL, err
}

// EditComment replaces the body of a comment in a conversation.
func (c *Client) EditComment(ctx context.Context, id, body string) error {
	const mutation = `mutation EditComment($input: UpdateIssueCommentInput!) { updateIssueComment(input: $input) { clientMutationId } }`
	return c.mutate(ctx, mutation, variables{"id": id, "body": body}, nil, toWrite)
}
