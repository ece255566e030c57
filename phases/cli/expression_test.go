package cli

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"regexp"
	"strings"
)

// contexts holds the values of a workflow's expressions, by their full names. False and null are empty.
type contexts map[string]string

var expression = regexp.MustCompile(`\$\{\{ *(.*?) *\}\}`)

func (c contexts) expand(text string) string {
	return expression.ReplaceAllStringFunc(text, func(found string) string { return c.evaluate(expression.FindStringSubmatch(found)[1]) })
}

// evaluate reads an expression as Go, whose operators bind in the same order. A list's `.*` is left out of its name.
func (c contexts) evaluate(text string) string {
	parsed, err := parser.ParseExpr(strings.NewReplacer("'", `"`, "\n", " ", ".*", "", ".type", ".type_", ".select", ".select_").Replace(text))
	if err != nil {
		panic(err)
	}
	return c.value(parsed)
}

func (c contexts) value(node ast.Expr) string {
	switch n := node.(type) {
	case *ast.ParenExpr:
		return c.value(n.X)
	case *ast.BasicLit:
		return strings.Trim(n.Value, `"`)
	case *ast.SelectorExpr:
		return c[strings.NewReplacer(".type_", ".type", ".select_", ".select").Replace(types.ExprString(n))]
	case *ast.UnaryExpr:
		return truth(c.value(n.X) == "")
	case *ast.BinaryExpr:
		left, right := c.value(n.X), c.value(n.Y)
		switch {
		case n.Op == token.EQL || n.Op == token.NEQ:
			return truth(strings.EqualFold(left, right) == (n.Op == token.EQL))
		case n.Op == token.LAND && left == "", n.Op == token.LOR && left != "":
			return left
		}
		return right
	case *ast.CallExpr:
		switch types.ExprString(n.Fun) {
		case "startsWith":
			return truth(strings.HasPrefix(strings.ToLower(c.value(n.Args[0])), c.value(n.Args[1])))
		case "join", "fromJSON": // a list is given as text
			return c.value(n.Args[0])
		}
	}
	panic("cannot evaluate " + types.ExprString(node))
}

func truth(is bool) string {
	if is {
		return "true"
	}
	return ""
}
