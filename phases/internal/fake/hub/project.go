package hub

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gh-review/phases/internal/fake/gql"
)

// project has one single-select field.
type project struct {
	owner, field string
	number       int
	options      []string
}

// card is a pull request's item in the Project.
type card struct{ option string }

const projectID, fieldID, itemPrefix, optionPrefix = "PVT_1", "PVTSSF_1", "PVTI_", "option-"

func (s *Server) setProject(args []string, _ *strings.Builder) error {
	number, err := strconv.Atoi(args[1])
	s.project = project{owner: args[0], number: number, field: args[2], options: args[3:]}
	return err
}

func (g graph) projectOwner(owner gql.Arguments) (any, error) {
	return gql.Object{"__typename": "Organization", "__implements": "ProjectV2Owner", "projectV2": gql.Resolver(func(args gql.Arguments) (any, error) {
		if !strings.EqualFold(owner.Text("login"), g.project.owner) || args.Number("number") != g.project.number {
			return nil, gql.NotFound(fmt.Sprint("a ProjectV2 with the number ", args.Number("number")))
		}
		return gql.Object{"__typename": "ProjectV2", "id": projectID, "field": gql.Resolver(g.projectField)}, nil
	})}, nil
}

func (g graph) projectField(args gql.Arguments) (any, error) {
	if args.Text("name") != g.project.field {
		return nil, gql.NotFound("a Unions::ProjectV2FieldConfiguration with the name " + args.Text("name"))
	}
	var options []gql.Object
	for _, name := range g.project.options {
		options = append(options, gql.Object{"id": optionPrefix + name, "name": name})
	}
	return gql.Object{"__typename": "ProjectV2SingleSelectField", "id": fieldID, "options": options}, nil
}

func (g graph) cardsField(p *pull) gql.Resolver {
	return gql.Connection(func(gql.Arguments) []gql.Object {
		if p.card == nil {
			return nil
		}
		var value any
		if p.card.option != "" {
			value = gql.Object{"__typename": "ProjectV2ItemFieldSingleSelectValue", "optionId": optionPrefix + p.card.option}
		}
		return []gql.Object{{"id": itemPrefix + p.id(), "project": gql.Object{"id": projectID}, "fieldValueByName": value}}
	})
}

func (g graph) addCard(input gql.Arguments) (gql.Object, error) {
	p, err := g.pullByID(input.Text("contentId"))
	if err != nil || input.Text("projectId") != projectID {
		return nil, gql.NotFound("the Project or the content")
	}
	if p.card == nil {
		p.card = &card{}
	}
	return gql.Object{"item": gql.Object{"id": itemPrefix + p.id()}}, nil
}

func (g graph) moveCard(input gql.Arguments) (gql.Object, error) {
	p, err := g.pullByID(strings.TrimPrefix(input.Text("itemId"), itemPrefix))
	if err != nil || p.card == nil || input.Text("projectId") != projectID || input.Text("fieldId") != fieldID {
		return nil, gql.NotFound("the Project, its item or its field")
	}
	value, _ := input["value"].(map[string]any)
	option, ok := strings.CutPrefix(gql.Arguments(value).Text("singleSelectOptionId"), optionPrefix)
	if !ok || !slices.Contains(g.project.options, option) {
		return nil, invalid("The single select option Id does not belong to the field")
	}
	p.card.option = option
	return nil, nil
}

func (s *Server) printHandoff(args []string, out *strings.Builder) error {
	p, err := s.namedPull(args)
	if err != nil {
		return err
	}
	option := "-"
	if p.card != nil {
		option = p.card.option
	}
	fmt.Fprintf(out, "draft: %t\nproject: %s\ncomments: %d\n", p.draft, option, len(p.comments))
	for _, c := range p.comments {
		fmt.Fprintf(out, "--- comment %d %s\n%s\n", c.id, c.author, c.body)
	}
	return nil
}
