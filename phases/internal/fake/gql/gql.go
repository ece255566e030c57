// Package gql answers GraphQL requests for the fake services.
package gql

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

// Object is a node of the graph. A field is a scalar, nil, an object, a list of
// objects, or a resolver that returns one of those. "__implements" may name an interface.
type Object map[string]any

// Resolver computes a field.
type Resolver func(args Arguments) (any, error)

// Arguments is what a query passed to a field.
type Arguments map[string]any

// Text reads a string, or "".
func (a Arguments) Text(name string) string {
	text, _ := a[name].(string)
	return text
}

// Number reads a literal, which is an int64, or a variable, which is a float64.
func (a Arguments) Number(name string) int {
	if literal, ok := a[name].(int64); ok {
		return int(literal)
	}
	variable, _ := a[name].(float64)
	return int(variable)
}

// Admits reports whether a filter, which may be absent, one value or a list, lets value through.
func (a Arguments) Admits(name, value string) bool {
	list, _ := a[name].([]any)
	return a[name] == nil || a.Text(name) == value || slices.Contains(list, any(value))
}

// Refusal makes its field null and leaves the rest of the reply. Any other error fails the query.
type Refusal struct{ Type, Message string }

func (r Refusal) Error() string { return r.Message }

// NotFound is the refusal of something that does not exist.
func NotFound(what string) error { return Refusal{"NOT_FOUND", "Could not resolve to " + what + "."} }

type query struct {
	operation *ast.OperationDefinition
	fragments ast.FragmentDefinitionList
	variables map[string]any
	errors    []Object
}

func parseQuery(body []byte) (*query, error) {
	var request struct {
		Query     string
		Variables map[string]any
	}
	if err := json.Unmarshal(body, &request); err != nil {
		return nil, err
	}
	document, err := parser.ParseQuery(&ast.Source{Input: request.Query})
	if err != nil {
		return nil, err
	}
	if len(document.Operations) != 1 {
		return nil, errors.New("a request must hold one operation")
	}
	return &query{operation: document.Operations[0], fragments: document.Fragments, variables: request.Variables}, nil
}

// Operation returns the operation of a request, or nil if it is malformed.
func Operation(request []byte) *ast.OperationDefinition {
	q, err := parseQuery(request)
	if err != nil {
		return nil
	}
	return q.operation
}

// Execute answers a request. An error is one that fails the whole query.
func Execute(request []byte, roots map[ast.Operation]Object) (Object, error) {
	q, err := parseQuery(request)
	if err != nil {
		return nil, err
	}
	data := Object{}
	if err := q.collect(data, roots[q.operation.Operation], q.operation.SelectionSet, nil); err != nil {
		return nil, err
	}
	if len(q.errors) > 0 {
		return Object{"data": data, "errors": q.errors}, nil
	}
	return Object{"data": data}, nil
}

// collect copies the selected fields of source into result.
func (q *query) collect(result, source Object, selections ast.SelectionSet, path []any) error {
	for _, selection := range selections {
		var err error
		switch selection := selection.(type) {
		case *ast.Field:
			result[selection.Alias], err = q.resolve(source, selection, append(slices.Clip(path), selection.Alias))
		case *ast.InlineFragment:
			if source.is(selection.TypeCondition) {
				err = q.collect(result, source, selection.SelectionSet, path)
			}
		case *ast.FragmentSpread:
			if fragment := q.fragments.ForName(selection.Name); fragment == nil {
				err = fmt.Errorf("fragment %s was used, but not defined", selection.Name)
			} else if source.is(fragment.TypeCondition) {
				err = q.collect(result, source, fragment.SelectionSet, path)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (o Object) is(typeName string) bool {
	return typeName == "" || o["__typename"] == typeName || o["__implements"] == typeName
}

func (q *query) resolve(source Object, field *ast.Field, path []any) (any, error) {
	value, known := source[field.Name]
	if !known {
		return nil, fmt.Errorf("field '%s' doesn't exist on type '%v'", field.Name, source["__typename"])
	}
	if resolve, ok := value.(Resolver); ok {
		args, err := q.arguments(field)
		if err == nil {
			value, err = resolve(args)
		}
		if refusal, ok := errors.AsType[Refusal](err); ok {
			q.errors = append(q.errors, Object{"type": refusal.Type, "path": path, "message": refusal.Message})
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
	}
	return q.complete(value, field, path)
}

func (q *query) arguments(field *ast.Field) (Arguments, error) {
	args := Arguments{}
	for _, argument := range field.Arguments {
		value, err := argument.Value.Value(q.variables)
		if err != nil {
			return nil, err
		}
		args[argument.Name] = value
	}
	return args, nil
}

func (q *query) complete(value any, field *ast.Field, path []any) (any, error) {
	switch value := value.(type) {
	case Object:
		if len(field.SelectionSet) == 0 {
			return nil, fmt.Errorf("field '%s' must have selections", field.Name)
		}
		result := Object{}
		return result, q.collect(result, value, field.SelectionSet, path)
	case []Object:
		results := make([]any, len(value))
		for i, item := range value {
			var err error
			if results[i], err = q.complete(item, field, append(slices.Clip(path), i)); err != nil {
				return nil, err
			}
		}
		return results, nil
	}
	return value, nil
}

// pageSize is far below what clients ask for, so that small tests turn pages.
const pageSize = 2

// Connection pages forwards through the nodes that list returns.
func Connection(list func(Arguments) []Object) Resolver {
	return func(args Arguments) (any, error) {
		first := args.Number("first")
		if first < 1 || first > 100 {
			return nil, errors.New("you must provide a `first` value between 1 and 100 to paginate a connection")
		}
		nodes := list(args)
		start, _ := strconv.Atoi(args.Text("after"))
		start = min(start, len(nodes))
		end := min(start+min(first, pageSize), len(nodes))
		return Object{
			"__typename": "Connection",
			"nodes":      nodes[start:end],
			"totalCount": len(nodes),
			"pageInfo":   Object{"__typename": "PageInfo", "hasNextPage": end < len(nodes), "endCursor": strconv.Itoa(end)},
		}, nil
	}
}
