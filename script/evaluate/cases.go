package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// reviewCase is one line of a set: a real change, and what is known to be wrong with it.
type reviewCase struct {
	Repo, Base, Head string
	Fix              string        // the commit that mended it, if any
	Known            []knownDefect `json:"findings"`
	name             string        // after its line: case07
}

type knownDefect struct {
	Path  string
	Lines []int
	Text  string
}

func readCases(path, choice string) ([]reviewCase, error) {
	all, err := readLines[reviewCase](path)
	if err != nil {
		return nil, err
	}
	lines, err := chooseLines(choice, len(all))
	if err != nil {
		return nil, err
	}
	var cases []reviewCase
	for _, line := range lines {
		c := all[line-1]
		if c.Repo == "" || c.Base == "" || c.Head == "" {
			return nil, fmt.Errorf("%s, line %d: a case needs repo, base and head", path, line)
		}
		c.name = fmt.Sprintf("case%02d", line)
		cases = append(cases, c)
	}
	return cases, nil
}

// chooseLines reads all, odd, even, or a list such as 1,4,7. Lines count from 1.
func chooseLines(choice string, total int) ([]int, error) {
	var lines []int
	if choice == "all" || choice == "odd" || choice == "even" {
		for line := 1; line <= total; line++ {
			if choice == "all" || (line%2 == 1) == (choice == "odd") {
				lines = append(lines, line)
			}
		}
		return lines, nil
	}
	for word := range strings.SplitSeq(choice, ",") {
		line, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil || line < 1 || line > total {
			return nil, fmt.Errorf("-cases takes all, odd, even, or line numbers from 1 to %d, not %q", total, word)
		}
		lines = append(lines, line)
	}
	slices.Sort(lines)
	return slices.Compact(lines), nil
}

// findClone returns the path of the case's repository in a folder of clones.
func (c reviewCase) findClone(folder string) (string, error) {
	names := []string{c.Repo, strings.ReplaceAll(c.Repo, "/", "+") + "/repo", filepath.Base(c.Repo)}
	for _, name := range names {
		path := filepath.Join(folder, name)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s has none of %s: clone %s there, or pass -repos", folder, strings.Join(names, ", "), c.Repo)
}

// change is a case in a scratch clone whose HEAD is the case's head.
type change struct {
	*clone
	mergeBase string
}

func (c reviewCase) withChange(repos string, visit func(change) error) error {
	path, err := c.findClone(repos)
	if err != nil {
		return err
	}
	return withClone(path, func(repo *clone) error {
		if _, err := repo.git("update-ref", "--no-deref", "HEAD", c.Head); err != nil {
			return err
		}
		mergeBase, err := repo.git("merge-base", c.Base, c.Head)
		if err != nil {
			return err
		}
		return visit(change{repo, mergeBase})
	})
}

// describe gives the commit messages and the diff.
func (c change) describe() (string, error) {
	messages, err := c.git("log", "--max-count=10", "--format=%B", c.mergeBase+"..HEAD")
	if err != nil {
		return "", err
	}
	diff, err := c.git("diff", c.mergeBase, "HEAD")
	return fmt.Sprintf("Commit messages:\n%s\nDiff:\n%s\n", messages, diff), err
}
