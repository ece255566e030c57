package main

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

type place struct {
	Path string
	Line int
}

func (p place) String() string { return fmt.Sprintf("%s:%d", p.Path, p.Line) }

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.Path, other.Path), cmp.Compare(p.Line, other.Line))
}

// definition is a function, a method or a type, as a tool other than gh-review sees it.
type definition struct {
	place       // of its name
	Name, Kind  string
	Column      int // its name is the first such word from this byte of the line on
	Parameters  int // the byte of the line at which a named parameter can be added, or zero
	First, Last int
	Callers     []place
}

type language struct {
	name     string
	patterns []string
	edits    []edit
	oracle   func(c *clone, files []string) ([]definition, error)
}

var languages = []language{
	{"Go", []string{"*.go"}, []edit{rename, remove, addParameter}, goDefinitions},
	{"Python", []string{"*.py"}, []edit{rename, remove}, script("python3", "definitions.py")},
	{"TypeScript", []string{"*.ts", "*.tsx"}, []edit{rename, remove}, script("node", "definitions.cjs")},
	{"Java", []string{"*.java"}, []edit{rename, remove}, script("java", "Definitions.java")},
	{"Rust", []string{"*.rs"}, []edit{rename, remove}, rustDefinitions},
}

// truth lists the definitions in a repository's main language that are used from outside themselves.
func truth(c *clone) (language, []definition, error) {
	var main language
	var files []string
	if _, err := c.git("", "read-tree", "HEAD"); err != nil {
		return main, nil, err
	}
	for _, l := range languages {
		found, err := c.files(l.patterns...)
		if err != nil {
			return main, nil, err
		}
		if len(found) > len(files) {
			main, files = l, found
		}
	}
	if files == nil {
		return main, nil, errors.New("it has no Go, Python, TypeScript, Java or Rust file")
	}
	if _, err := c.git(strings.Join(files, "\x00"), "checkout-index", "-z", "--stdin"); err != nil {
		return main, nil, err
	}
	definitions, err := main.oracle(c, files)
	for i, d := range definitions {
		slices.SortFunc(d.Callers, place.compare)
		definitions[i].Callers = slices.DeleteFunc(d.Callers, func(p place) bool {
			return p.Path == d.Path && d.First <= p.Line && p.Line <= d.Last
		})
	}
	return main, slices.DeleteFunc(definitions, func(d definition) bool { return len(d.Callers) == 0 }), err
}

//go:embed oracles
var oracles embed.FS

// script runs an oracle that reads paths, one a line, and prints definitions as JSON.
// It keeps the environment, in which the interpreter finds its libraries.
func script(interpreter, name string) func(*clone, []string) ([]definition, error) {
	return func(c *clone, files []string) ([]definition, error) {
		text, err := oracles.ReadFile("oracles/" + name)
		if err != nil {
			return nil, err
		}
		path := filepath.Join(c.home, name)
		if err := os.WriteFile(path, text, 0o600); err != nil {
			return nil, err
		}
		cmd := exec.Command(interpreter, path)
		cmd.Dir, cmd.Stdin = c.dir, strings.NewReader(strings.Join(files, "\n"))
		out, err := output(cmd)
		if err != nil {
			return nil, fmt.Errorf("%w\ndocs/measurements.md lists the tools that this needs", err)
		}
		var definitions []definition
		err = json.Unmarshal(out, &definitions)
		return definitions, err
	}
}
