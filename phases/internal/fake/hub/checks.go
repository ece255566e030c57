package hub

import (
	"strings"

	"gh-review/phases/internal/fake/gql"
)

type check struct{ commit, name, state string }

func (s *Server) addCheck(args []string, _ *strings.Builder) error {
	p, err := s.namedPull(args)
	if err == nil {
		s.checks = append(s.checks, check{p.head(), args[2], args[3]})
	}
	return err
}

func (g graph) objectField(repo repository) gql.Resolver {
	return func(args gql.Arguments) (any, error) {
		id := repo.commit(args.Text("oid"))
		if id == "" {
			return nil, nil
		}
		var contexts []gql.Object
		for _, c := range g.checks {
			if c.commit == id {
				contexts = append(contexts, c.node())
			}
		}
		node := commit(id)
		if node["statusCheckRollup"] = nil; len(contexts) > 0 {
			node["statusCheckRollup"] = gql.Object{"contexts": gql.Connection(func(gql.Arguments) []gql.Object { return contexts })}
		}
		return node, nil
	}
}

func (c check) node() gql.Object {
	switch {
	case strings.Contains(c.name, "/"):
		return gql.Object{"__typename": "StatusContext", "context": c.name, "state": c.state}
	case c.state == "IN_PROGRESS":
		return gql.Object{"__typename": "CheckRun", "name": c.name, "status": c.state, "conclusion": nil}
	}
	return gql.Object{"__typename": "CheckRun", "name": c.name, "status": "COMPLETED", "conclusion": c.state}
}
