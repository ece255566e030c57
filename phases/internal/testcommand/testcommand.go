// Package testcommand knows how common test runners are told to run one file.
package testcommand

import (
	"io/fs"
	"strings"

	"github.com/tidwall/gjson"
)

// None of them is the project's own script, which may also lint or build.
const (
	// Go enters the package first, since it may belong to a module of its own. Its own
	// time limit ends a hang as a failure of the test, with its stack.
	Go     = "cd {dir} && go test -vet=off -timeout 1m -run '^{name}$'"
	Pytest = "python3 -m pytest {file}"
	Node   = "node --test {file}"
	Vitest = "node_modules/.bin/vitest run --reporter=verbose {file}"
)

// Propose returns the command that a project's manifests suggest, or "". Go needs none.
func Propose(project fs.FS) string {
	read := func(name string) string {
		data, _ := fs.ReadFile(project, name) // most projects lack most of them
		return string(data)
	}
	manifest := gjson.Parse(read("package.json"))
	switch {
	case manifest.Get("devDependencies.vitest").Exists(), manifest.Get("dependencies.vitest").Exists():
		return Vitest
	case strings.Contains(manifest.Get("scripts").Raw, "node --test"):
		return Node
	}
	for _, name := range []string{"pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt", "conftest.py", "tests/conftest.py"} {
		if strings.Contains(read(name), "pytest") {
			return Pytest
		}
	}
	return ""
}
