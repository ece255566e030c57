//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// change is the last commit of a scratch repository.
type change struct {
	name, dir string
	fault     fault
}

// fault is an added line that the stand-in reports.
type fault struct{ path, quote string }

// cloneAt borrows the objects of repo, so that nothing is written there.
func cloneAt(repo, dir string) (change, error) {
	if err := git(".", "", "clone", "--quiet", "--shared", "--no-checkout", "--", repo, dir); err != nil {
		return change{}, fmt.Errorf("REPO must be the path of a clone of cli/cli: %w", err)
	}
	if err := git(dir, "", "checkout", "--quiet", "--detach", commit); err != nil {
		return change{}, fmt.Errorf("REPO must be a clone of cli/cli that has commit %.9s: %w", commit, err)
	}
	return change{"cli/cli", dir, commitFault}, nil
}

const (
	functionsPerFile = 25
	linesPerFunction = 4 // two removed and two added
	generatedSource  = `
// Price%[1]d adds a fee to an amount.
func Price%[1]d(amount int) int {
	if amount < %[2]d {
		return %[3]s
	}
	return amount + %[1]d + %[2]d
}
`
)

// generate commits a Go tree, and then a change to two lines of every function. Each function has a caller.
func generate(dir string, changedLines int) (change, error) {
	var stream strings.Builder
	for version := range 2 {
		stream.WriteString("commit refs/heads/main\ncommitter author <author@example.com> 0 +0000\ndata 13\nChange prices\n")
		for file := range changedLines / linesPerFunction / functionsPerFile {
			source := generatedFile(file, version)
			fmt.Fprintf(&stream, "M 100644 inline shop%d/price%d.go\ndata %d\n%s\n", file/10, file, len(source), source)
		}
	}
	if err := git(".", "", "init", "--quiet", "--initial-branch=main", dir); err != nil {
		return change{}, err
	}
	generated := change{fmt.Sprintf("%d lines", changedLines), dir, fault{"shop0/price0.go", "return amount + 0 + 1"}}
	return generated, git(dir, stream.String(), "fast-import", "--quiet")
}

func generatedFile(file, version int) string {
	var source strings.Builder
	fmt.Fprintf(&source, "package shop%d\n", file/10)
	for i := range functionsPerFile {
		next := file*functionsPerFile + (i+1)%functionsPerFile
		fmt.Fprintf(&source, generatedSource, file*functionsPerFile+i, version, fmt.Sprintf("Price%d(-amount)", next))
	}
	return source.String()
}

func git(dir, input string, args ...string) error {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(input), []string{"PATH=" + os.Getenv("PATH")}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(string(out)))
	}
	return nil
}
