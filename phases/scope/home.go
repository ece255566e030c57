package scope

import (
	"context"

	"gh-review/phases/internal/work"
)

// Home is the repository on GitHub that a local change belongs to. It is zero if there is none.
func (p Pinned) Home(ctx context.Context, request Request) (work.Repository, error) {
	return resolver{Request: request, repo: p.Repo}.repository(ctx)
}
