package github

import (
	"context"
	"errors"

	"github.com/cli/go-gh/v2/pkg/api"

	"gh-review/phases/internal/work"
)

// Thread is an inline comment and its replies.
type Thread struct {
	ID, Path   string
	Resolved   bool                   `json:"isResolved"`
	Outdated   bool                   `json:"isOutdated"` // its lines have changed since
	ResolvedBy struct{ Login string } // empty for an app or a deleted account
	Messages   []Message
}

const messagePage = `{
  nodes { id url body state viewerDidAuthor isMinimized createdAt author { __typename login } }
  pageInfo { hasNextPage endCursor }
}`

const threadsQuery = `query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    pullRequest(number: $number) {
      reviewThreads(first: 100, after: $after) {
        nodes { id path isResolved isOutdated resolvedBy { login } comments(first: 100) ` + messagePage + ` }
        pageInfo { hasNextPage endCursor }
      }
    }
  }
}`

const repliesQuery = `query Replies($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { comments(first: 100, after: $after) ` + messagePage + ` } }
}`

type threadNode struct {
	Thread
	Comments page[Message]
}

// Threads lists every thread of a pull request with all its messages, oldest first.
func (c *Client) Threads(ctx context.Context, repo work.Repository, number int) ([]Thread, error) {
	nodes, err := pullPages[threadNode](ctx, c, threadsQuery, "reviewThreads", repo, number)
	if err != nil {
		return nil, err
	}
	var threads []Thread
	for _, node := range nodes {
		node.Messages = node.Comments.Nodes
		if info := node.Comments.PageInfo; info.HasNextPage {
			rest, err := readPages(ctx, c, repliesQuery, variables{"id": node.ID, "after": info.EndCursor},
				func(r struct{ Node threadNode }) page[Message] { return r.Node.Comments })
			if err != nil {
				return nil, err
			}
			node.Messages = append(node.Messages, rest...)
		}
		threads = append(threads, node.Thread)
	}
	return threads, nil
}

// Reply adds a comment to a thread, and returns its address. While the viewer has a draft review, it may join that draft.
func (c *Client) Reply(ctx context.Context, threadID, body string) (string, error) {
	const mutation = `mutation Reply($input: AddPullRequestReviewThreadReplyInput!) { addPullRequestReviewThreadReply(input: $input) { comment { url } } }`
	var reply struct {
		AddPullRequestReviewThreadReply struct{ Comment Message }
	}
	err := c.mutate(ctx, mutation, variables{"pullRequestReviewThreadId": threadID, "body": body}, &reply, toWrite)
	return reply.AddPullRequestReviewThreadReply.Comment.URL, err
}

// ResolveThread collapses a thread.
func (c *Client) ResolveThread(ctx context.Context, id string) error {
	const mutation = `mutation ResolveThread($input: ResolveReviewThreadInput!) { resolveReviewThread(input: $input) { clientMutationId } }`
	return c.mutate(ctx, mutation, variables{"threadId": id}, nil, toSettle)
}

// ReopenThread undoes a resolution.
func (c *Client) ReopenThread(ctx context.Context, id string) error {
	const mutation = `mutation ReopenThread($input: UnresolveReviewThreadInput!) { unresolveReviewThread(input: $input) { clientMutationId } }`
	return c.mutate(ctx, mutation, variables{"threadId": id}, nil, toSettle)
}

// EditThreadComment replaces the body of a comment in a thread.
func (c *Client) EditThreadComment(ctx context.Context, id, body string) error {
	const mutation = `mutation EditThreadComment($input: UpdatePullRequestReviewCommentInput!) { updatePullRequestReviewComment(input: $input) { clientMutationId } }`
	return c.mutate(ctx, mutation, variables{"pullRequestReviewCommentId": id, "body": body}, nil, toWrite)
}

// DeleteThreadComment deletes a comment in a thread, and with its only comment the thread. One that is gone already is no error.
func (c *Client) DeleteThreadComment(ctx context.Context, id string) error {
	const mutation = `mutation DeleteThreadComment($input: DeletePullRequestReviewCommentInput!) { deletePullRequestReviewComment(input: $input) { clientMutationId } }`
	err := c.mutate(ctx, mutation, variables{"id": id}, nil, toWrite)
	if queryErr, ok := errors.AsType[*api.GraphQLError](err); ok && queryErr.Errors[0].Type == "NOT_FOUND" {
		return nil
	}
	return err
}
