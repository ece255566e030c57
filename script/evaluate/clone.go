package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// clone is a scratch copy of a repository that shares its objects, with a home folder of its own.
type clone struct {
	name      string
	home, dir string
}

func withClone(path string, visit func(*clone) error) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	home, err := os.MkdirTemp("", "gh-review-eval")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	c := &clone{name: filepath.Base(path), home: home, dir: filepath.Join(home, "clone")}
	if err := os.Mkdir(c.dir, 0o700); err != nil {
		return err
	}
	if _, err := c.git("clone", "--quiet", "--shared", "--no-checkout", path, "."); err != nil {
		return err
	}
	return visit(c)
}

// command prepares a program that inherits nothing from the environment but PATH.
func (c *clone) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = c.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + c.home, "GH_REVIEW_STATE_DIR=" + filepath.Join(c.home, "state")}
	return cmd
}

func (c *clone) git(args ...string) (string, error) {
	out, err := output(c.command("git", args...))
	return strings.TrimSuffix(string(out), "\n"), err
}

// output runs a program, and puts its complaint in the error.
func output(cmd *exec.Cmd) ([]byte, error) {
	out, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, bytes.TrimSpace(exit.Stderr))
	}
	return out, err
}

// finding is the part of a finding in --json that the measurements read.
type finding struct {
	Path, Claim, Ruling string
	Line                int
	Blocking            bool
}

const exitBlocked = 3

// mechanical reviews a commit with no model.
func (c *clone) mechanical(binary, commit string) ([]finding, error) {
	cmd := c.command(binary, "--commit", commit, "--no-model", "--json", "--yes")
	out, err := output(cmd)
	if err != nil && cmd.ProcessState.ExitCode() != exitBlocked {
		return nil, err
	}
	var result struct{ Findings []finding }
	err = json.Unmarshal(out, &result)
	return result.Findings, err
}
