//go:build unix

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// program is one way to review a change.
type program struct {
	name     string
	change   change
	args     []string
	env      func(url string) []string
	exitCode int // of a review that ends with the stand-in's finding
	lookUps  int // how often each role asks for a file before it answers
}

func ours(binary string, c change, flags ...string) program {
	return program{
		name: strings.Join(append([]string{"gh review"}, flags...), " "), change: c, exitCode: 3,
		args: append([]string{binary, "--commit", "HEAD", "--yes", "--model", "first", "--second-model", "second"}, flags...),
		env: func(url string) []string {
			return []string{"GH_REVIEW_BASE_URL=" + url, "GH_REVIEW_API_KEY=stand-in"}
		},
	}
}

func (p program) withLookUps() program {
	p.name += ", with look-ups"
	p.lookUps = 1
	return p
}

func peer(path string, c change) program {
	return program{
		name: "peer", change: c, args: []string{path, "review", "--commit", commit},
		env: func(url string) []string {
			return []string{
				"OCR_NO_UPDATE=1", "OCR_ENABLE_TELEMETRY=0", "OCR_USE_ANTHROPIC=false",
				"OCR_LLM_URL=" + url + "/chat/completions", "OCR_LLM_TOKEN=stand-in", "OCR_LLM_MODEL=first",
			}
		},
	}
}

// figures describe one run, or are the medians of several.
type figures struct {
	program, change string
	wall, cpu       float64 // seconds
	mebibytes       float64
	traffic
}

// interleave lets the programs take turns, so that a busy moment falls on all of them.
func interleave(programs []program, delay time.Duration, runs int) ([]figures, error) {
	log.Printf("Running %d programs %d times, at %s a call", len(programs), runs, delay)
	samples := make([][]figures, len(programs))
	for range runs {
		for i, p := range programs {
			sample, err := p.measure(delay)
			if err != nil {
				return nil, err
			}
			samples[i] = append(samples[i], sample)
		}
	}
	medians := make([]figures, len(programs))
	for i, all := range samples {
		medians[i] = figures{
			program:   programs[i].name,
			change:    programs[i].change.name,
			wall:      median(all, func(f figures) float64 { return f.wall }).wall,
			cpu:       median(all, func(f figures) float64 { return f.cpu }).cpu,
			mebibytes: median(all, func(f figures) float64 { return f.mebibytes }).mebibytes,
			traffic:   median(all, func(f figures) float64 { return f.bytes }).traffic,
		}
	}
	return medians, nil
}

func median(all []figures, by func(figures) float64) figures {
	return slices.SortedFunc(slices.Values(all), func(a, b figures) int { return cmp.Compare(by(a), by(b)) })[len(all)/2]
}

// measure runs the program with a new home folder, and so a new store.
func (p program) measure(delay time.Duration) (figures, error) {
	home, err := os.MkdirTemp("", "gh-review-bench-home")
	if err != nil {
		return figures{}, err
	}
	defer os.RemoveAll(home)
	model := &standIn{delay: delay, fault: p.change.fault, lookUps: p.lookUps, earlier: map[string][]string{}}
	server := httptest.NewServer(model)
	defer server.Close()

	cmd := exec.Command(p.args[0], p.args[1:]...)
	cmd.Dir, cmd.Env = p.change.dir, append(p.env(server.URL+"/v1"), "PATH="+os.Getenv("PATH"), "HOME="+home)
	began := time.Now()
	out, err := cmd.CombinedOutput()
	wall := time.Since(began)
	state := cmd.ProcessState
	if state == nil {
		return figures{}, err
	}
	if state.ExitCode() != p.exitCode || !bytes.Contains(out, []byte(claim)) {
		return figures{}, fmt.Errorf("%s did not report the stand-in's finding in %s (%s):\n%s", p.name, p.change.name, state, out)
	}
	if call := model.traffic().repaired; call != "" {
		return figures{}, fmt.Errorf("%s did not accept the stand-in's reply to %s: update replies.go", p.name, call)
	}
	return figures{
		wall: wall.Seconds(), cpu: (state.UserTime() + state.SystemTime()).Seconds(),
		mebibytes: float64(peakBytes(state)) / (1 << 20), traffic: model.traffic(),
	}, nil
}

// peakBytes is the largest resident size of the process or of any one descendant.
func peakBytes(state *os.ProcessState) int64 {
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS == "darwin" {
		return peak
	}
	return peak << 10
}
