package hub

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/vektah/gqlparser/v2/ast"
)

// graph presents the fake's state as GitHub's GraphQL objects. To serve a new
// query, add its fields here.
type graph struct {
	*Server
	host string
}

func (g graph) roots() map[ast.Operation]object {
	return map[ast.Operation]object{
		ast.Mutation: {"__typename": "Mutation"},
		ast.Query: {
			"__typename": "Query",
			"viewer":     user(g.viewer.login),
			"repository": resolver(func(args arguments) (any, error) {
				fullName := args.text("owner") + "/" + args.text("name")
				repo, ok := g.repository(fullName)
				if !ok {
					return nil, notFound(fmt.Sprintf("a Repository with the name '%s'", fullName))
				}
				return g.repositoryNode(repo), nil
			}),
		},
	}
}

func (g graph) repositoryNode(repo repository) object {
	return object{
		"__typename":    "Repository",
		"nameWithOwner": repo.fullName(),
		"pullRequest": resolver(func(args arguments) (any, error) {
			p := g.pull(repo.fullName(), args.number("number"))
			if p == nil {
				return nil, notFound(fmt.Sprint("a PullRequest with the number of ", args.number("number")))
			}
			return g.pullNode(p), nil
		}),
		"pullRequests": connection(func(args arguments) (nodes []object) {
			for _, p := range g.pulls {
				if p.repo == repo && args.admits("headRefName", p.branch) && args.admits("states", p.state) {
					nodes = append(nodes, g.pullNode(p))
				}
			}
			if order, _ := args["orderBy"].(map[string]any); order["direction"] == "DESC" {
				slices.Reverse(nodes)
			}
			return nodes
		}),
	}
}

func (g graph) pullNode(p *pull) object {
	return object{
		"__typename":          "PullRequest",
		"id":                  fmt.Sprintf("PR_%s_%d", p.repo.fullName(), p.number),
		"number":              p.number,
		"url":                 p.url(g.host),
		"title":               p.title,
		"body":                p.body,
		"state":               p.state,
		"isDraft":             p.draft,
		"author":              user(p.author),
		"viewerDidAuthor":     p.author == g.viewer.login,
		"isCrossRepository":   p.fork != "",
		"headRepositoryOwner": user(cmp.Or(p.fork, p.repo.owner)),
		"headRefName":         p.branch,
		"headRefOid":          resolver(func(arguments) (any, error) { return p.head(), nil }),
		"baseRefName":         p.base,
		"baseRefOid":          p.recordedBase,
		"baseRef":             resolver(func(arguments) (any, error) { return ref(p.base, p.baseTip()), nil }),
		"reviews": connection(func(args arguments) (nodes []object) {
			for _, r := range p.reviews {
				visible := r.state != pending || r.author == g.viewer.login
				if visible && args.admits("states", r.state) && args.admits("author", r.author) {
					nodes = append(nodes, g.reviewNode(p, r))
				}
			}
			return nodes
		}),
	}
}

func (g graph) reviewNode(p *pull, r *review) object {
	return object{
		"__typename":      "PullRequestReview",
		"id":              fmt.Sprint("PRR_", r.id),
		"url":             p.reviewURL(g.host, r),
		"state":           r.state,
		"body":            r.body,
		"author":          user(r.author),
		"viewerDidAuthor": r.author == g.viewer.login,
		"commit":          commit(r.commit),
	}
}

// user is null for a deleted account.
func user(login string) any {
	if login == "" {
		return nil
	}
	return object{"__typename": "User", "login": login}
}

// ref is null for a deleted branch.
func ref(name, tip string) any {
	if tip == "" {
		return nil
	}
	return object{"__typename": "Ref", "name": name, "target": commit(tip)}
}

func commit(id string) object { return object{"__typename": "Commit", "oid": id} }
