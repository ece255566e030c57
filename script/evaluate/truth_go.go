package main

import (
	"errors"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"strings"
)

// goModule type-checks a module's own packages. Other imports stay unresolved, so nothing is downloaded.
type goModule struct {
	positions *token.FileSet
	files     map[string][]*ast.File // by import path
	checked   map[string]*types.Package
	info      types.Info
}

func goDefinitions(c *clone, files []string) ([]definition, error) {
	m := &goModule{token.NewFileSet(), map[string][]*ast.File{}, map[string]*types.Package{},
		types.Info{Uses: map[*ast.Ident]types.Object{}}}
	if err := m.parse(c, files); err != nil {
		return nil, err
	}
	for importPath := range m.files {
		_, _ = m.Import(importPath)
	}
	callers := map[token.Pos][]place{}
	for name, object := range m.info.Uses {
		callers[object.Pos()] = append(callers[object.Pos()], m.place(name.Pos()))
	}
	var definitions []definition
	for _, files := range m.files {
		for _, file := range files {
			for _, declaration := range file.Decls {
				definitions = append(definitions, m.definitions(declaration, callers)...)
			}
		}
	}
	return definitions, nil
}

func (m *goModule) parse(c *clone, files []string) error {
	manifest, _ := c.git("", "show", "HEAD:go.mod")
	module := regexp.MustCompile(`(?m)^module (\S+)`).FindStringSubmatch(manifest)
	if module == nil {
		return errors.New("no go.mod at its root names the module")
	}
	for _, name := range files {
		if builds, _ := build.Default.MatchFile(c.dir, name); !builds {
			continue
		}
		lines, err := c.lines(name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(m.positions, name, strings.Join(lines, "\n"), parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			continue // a fixture that is broken on purpose
		}
		importPath := path.Join(module[1], path.Dir(name))
		if strings.HasSuffix(file.Name.Name, "_test") {
			importPath += "_test"
		}
		m.files[importPath] = append(m.files[importPath], file)
	}
	return nil
}

func (m *goModule) Import(importPath string) (*types.Package, error) {
	if _, begun := m.checked[importPath]; !begun && m.files[importPath] != nil {
		m.checked[importPath] = nil
		config := types.Config{Importer: m, Error: func(error) {}}
		m.checked[importPath], _ = config.Check(importPath, m.positions, m.files[importPath], &m.info)
	}
	if m.checked[importPath] == nil {
		return nil, errors.New("not in the module")
	}
	return m.checked[importPath], nil
}

func (m *goModule) place(pos token.Pos) place {
	p := m.positions.PositionFor(pos, false)
	return place{p.Filename, p.Line}
}

func (m *goModule) definitions(declaration ast.Decl, callers map[token.Pos][]place) []definition {
	column := func(pos token.Pos) int { return m.positions.PositionFor(pos, false).Column - 1 }
	define := func(name *ast.Ident, kind string, doc *ast.CommentGroup, whole ast.Node) definition {
		first := whole.Pos()
		if doc != nil {
			first = doc.Pos()
		}
		return definition{place: m.place(name.Pos()), Name: name.Name, Kind: kind, Column: column(name.Pos()),
			First: m.place(first).Line, Last: m.place(whole.End()).Line, Callers: callers[name.Pos()]}
	}
	var found []definition
	switch d := declaration.(type) {
	case *ast.FuncDecl:
		function := define(d.Name, "function", d.Doc, d)
		if d.Recv != nil {
			function.Kind = "method"
		}
		if list := d.Type.Params; m.place(list.Opening) == function.place && (len(list.List) == 0 || list.List[0].Names != nil) {
			function.Parameters = column(list.Opening) + 1
		}
		found = append(found, function)
	case *ast.GenDecl:
		for _, spec := range d.Specs {
			if s, ok := spec.(*ast.TypeSpec); ok && d.Lparen.IsValid() {
				found = append(found, define(s.Name, "type", s.Doc, s))
			} else if ok {
				found = append(found, define(s.Name, "type", d.Doc, d))
			}
		}
	}
	return found
}
