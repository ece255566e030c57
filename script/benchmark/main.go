//go:build unix

// Command benchmark measures the gh-review binary beside a peer. Run it through script/bench.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// The commit of cli/cli under review, and the line at which the stand-in finds fault.
const commit = "c76acb6aff9c100b73edfe5ca1b9c6c9f599e06b"

var commitFault = fault{"pkg/cmd/repo/gitignore/view/view.go", `if strings.Contains(err.Error(), "HTTP 404") {`}

const (
	callDelay  = time.Second
	smallLines = 2_500
	largeLines = 25_000
)

func main() {
	log.SetFlags(0)
	flags := flag.NewFlagSet("script/bench [FLAG...] REPO [PEER]", flag.ExitOnError)
	runs := flags.Int("runs", 11, "runs of each program with no delay")
	longRuns := flags.Int("long-runs", 3, "runs at 1 s a call, and of each generated change")
	if len(os.Args) < 2 || flags.Parse(os.Args[2:]) != nil || flags.NArg() < 1 || flags.NArg() > 2 || min(*runs, *longRuns) < 1 {
		flags.Usage()
		os.Exit(2)
	}
	if err := benchmark(os.Args[1], flags.Arg(0), flags.Arg(1), *runs, *longRuns); err != nil {
		log.Fatal(err)
	}
}

func benchmark(binary, repo, peerPath string, runs, longRuns int) error {
	scratch, err := os.MkdirTemp("", "gh-review-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	cli, cloneErr := cloneAt(repo, filepath.Join(scratch, "cli"))
	small, smallErr := generate(filepath.Join(scratch, "small"), smallLines)
	large, largeErr := generate(filepath.Join(scratch, "large"), largeLines)
	if err := errors.Join(cloneErr, smallErr, largeErr); err != nil {
		return err
	}
	programs := []program{ours(binary, cli), ours(binary, cli).withLookUps(), ours(binary, cli, "--quick"), ours(binary, cli, "--thorough")}
	if peerPath != "" {
		if peerPath, err = locate(peerPath); err != nil {
			return err
		}
		programs = append(programs, peer(peerPath, cli))
	}
	r := results{hasPeer: peerPath != ""}
	if r.instant, err = interleave(programs, 0, runs); err != nil {
		return err
	}
	if r.delayed, err = interleave(programs, callDelay, longRuns); err != nil {
		return err
	}
	if r.scaled, err = interleave([]program{ours(binary, small), ours(binary, large)}, 0, longRuns); err != nil {
		return err
	}
	return r.print(os.Stdout)
}

func locate(name string) (string, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("PEER must be the path of open-code-review's ocr: %w", err)
	}
	return filepath.Abs(path)
}
