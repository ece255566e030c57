package github

import (
	"cmp"
	"context"
	"strings"

	"gh-review/phases/internal/work"
)

const checksQuery = `query Checks($owner: String!, $name: String!, $commit: GitObjectID!, $after: String) {
  repository(owner: $owner, name: $name) {
    object(oid: $commit) {
      ... on Commit {
        statusCheckRollup {
          contexts(first: 100, after: $after) {
            nodes { ... on CheckRun { name status conclusion } ... on StatusContext { context state } }
            pageInfo { hasNextPage endCursor }
          }
        }
      }
    }
  }
}`

// Checks lists the check runs and statuses of a commit.
func (c *Client) Checks(ctx context.Context, repo work.Repository, commit string) ([]work.CheckRun, error) {
	type node struct{ Name, Status, Conclusion, Context, State string }
	type reply struct {
		Repository struct {
			Object struct{ StatusCheckRollup struct{ Contexts page[node] } }
		}
	}
	nodes, err := readPages(ctx, c, checksQuery, variables{"owner": repo.Owner, "name": repo.Name, "commit": commit},
		func(r reply) page[node] { return r.Repository.Object.StatusCheckRollup.Contexts })
	var checks []work.CheckRun
	for _, n := range nodes {
		checks = append(checks, work.CheckRun{Name: cmp.Or(n.Name, n.Context), State: strings.ToLower(cmp.Or(n.Conclusion, n.Status, n.State))})
	}
	return checks, c.needing(err, toSeeCI)
}
