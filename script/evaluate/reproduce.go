package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"gh-review/schema"
)

// reproduction is one run of the measurement of --reproduce.
type reproduction struct {
	endpoint
	binary, repos, installed, out string
	goSettings                    []string
	slots                         chan struct{} // one for each review that is running tests
}

// attempt is what --reproduce made of a known claim at one commit.
type attempt struct {
	Case         string            `json:"case"`
	Repo         string            `json:"repo"`
	At           string            `json:"at"` // regression or fix
	Result       schema.TestResult `json:"result"`
	Ruling       schema.Decision   `json:"ruling"`
	Tokens       int               `json:"added_tokens"`
	ModelSeconds float64           `json:"model_seconds"`
	TestSeconds  float64           `json:"test_seconds"`
}

// reproduceKnown has each known regression tested on the commit that brought it in, and on the one that fixed it.
func reproduceKnown(binary string, args []string) error {
	r := reproduction{binary: binary, slots: make(chan struct{}, 2)}
	flags := flag.NewFlagSet("reproduce", flag.ExitOnError)
	flags.StringVar(&r.repos, "repos", ".", "the `folder` that holds a clone of each repository, as OWNER/NAME, OWNER+NAME/repo or NAME")
	flags.StringVar(&r.installed, "installed", "", "a `folder` in which NAME/ holds a repository's test_command, and its node_modules or .venv")
	flags.StringVar(&r.out, "out", "dist/eval/reproduce", "the `folder` that keeps every result, so that a run can be resumed")
	choice := flags.String("cases", "all", "the `lines` to run: all, odd, even, or numbers such as 1,4,7")
	_ = flags.Parse(args) // it exits on an error
	if flags.NArg() != 1 {
		return errors.New("usage: script/eval reproduce [FLAG...] CASES.jsonl")
	}
	cases, err := readCases(flags.Arg(0), *choice)
	if err != nil {
		return err
	}
	if r.endpoint, err = endpointFromEnvironment(); err != nil {
		return err
	}
	// Each review has a scratch home folder, and would otherwise find no Go module.
	for _, name := range []string{"GOMODCACHE", "GOCACHE"} {
		value, err := output(exec.Command("go", "env", name))
		if err != nil {
			return err
		}
		r.goSettings = append(r.goSettings, name+"="+strings.TrimSpace(string(value)))
	}
	r.out = filepath.Join(r.out, strings.TrimSuffix(filepath.Base(flags.Arg(0)), ".jsonl"))
	if err := os.MkdirAll(r.out, 0o700); err != nil {
		return err
	}
	attempts := make([]attempt, 2*len(cases))
	var all errgroup.Group
	for i := range attempts {
		all.Go(func() (err error) {
			c, at := cases[i/2], []string{"regression", "fix"}[i%2]
			if attempts[i], err = r.kept(c, at); err != nil {
				log.Printf("%s failed at the %s: %v", c.name, at, err)
			}
			return err
		})
	}
	if all.Wait() != nil {
		return errors.New("some cases failed: run this again to resume")
	}
	return printAttempts(attempts)
}

// kept returns the stored attempt, or makes and stores it.
func (r reproduction) kept(c reviewCase, at string) (attempt, error) {
	a := attempt{Case: c.name, Repo: c.Repo, At: at}
	file := filepath.Join(r.out, c.name+"-"+at+".json")
	if data, err := os.ReadFile(file); err == nil {
		return a, json.Unmarshal(data, &a)
	}
	if c.Fix == "" || len(c.Known) == 0 || len(c.Known[0].Lines) == 0 {
		return a, errors.New("a case needs fix, and a finding with lines")
	}
	regression := c.Head
	if at == "fix" {
		c.Base, c.Head = c.Fix+"^", c.Fix
	}
	err := c.withChange(r.repos, func(ch change) error {
		claim, err := claimOf(ch, regression, c.Known[0])
		if err == nil {
			a, err = r.try(ch, claim, a)
		}
		return err
	})
	if err != nil {
		return a, err
	}
	data, err := json.Marshal(a)
	return a, errors.Join(err, os.WriteFile(file, data, 0o600))
}

// claimOf words a known defect as a reviewer would report it on the commit that brought it in.
func claimOf(c change, commit string, known knownDefect) (schema.Observation, error) {
	source, err := c.git("show", commit+":"+known.Path)
	lines := strings.Split(source, "\n")
	first, last := known.Lines[0], known.Lines[len(known.Lines)-1]
	if err != nil || first < 1 || last < first || last > len(lines) {
		return schema.Observation{}, errors.Join(err, fmt.Errorf("%s has no lines %v", known.Path, known.Lines))
	}
	return schema.Observation{
		Path: known.Path, Line: first, EndLine: last, Side: schema.NewSide, Quote: strings.Join(lines[first-1:last], "\n"),
		Kind: schema.Regression, Claim: known.Text, Evidence: fmt.Sprintf("%s:%d", known.Path, first), Severity: schema.Critical, Confidence: schema.High,
	}, nil
}

// try reviews twice. The first review has no tests and no model, and only shows how long the adjudicator's prompt is without them.
func (r reproduction) try(c change, claim schema.Observation, a attempt) (attempt, error) {
	flags, err := r.install(c, filepath.Base(a.Repo))
	if err != nil {
		return a, err
	}
	without := &claimant{claim: claim}
	if _, err := r.review(c, without, "without"); err != nil {
		return a, err
	}
	label := a.Case + "-" + a.At
	with := &claimant{claim: claim, slots: r.slots, tests: newMeter(r.endpoint, a.Case+"-"+c.mergeBase[:6])}
	with.rulings = newMeter(r.endpoint, with.tests.label)
	out, err := r.review(c, with, "with", flags...)
	with.release()
	if err != nil {
		return a, err
	}
	var review schema.Review
	if err := json.Unmarshal(out, &review); err != nil {
		return a, err
	}
	for _, f := range review.Findings {
		if f.Claim == claim.Claim && f.Reproduction != nil {
			a.Result, a.Ruling = f.Reproduction.Result, f.Ruling
		}
	}
	if a.Result == "" {
		return a, errors.New("the claim was not tested")
	}
	a.Tokens = with.tests.total().Tokens + (with.rulingBytes-without.rulingBytes)/bytesPerToken
	a.ModelSeconds, a.TestSeconds = with.modelTime.Seconds(), with.testTime.Seconds()
	return a, os.WriteFile(filepath.Join(r.out, label+".review.json"), out, 0o600)
}

// install gives a clone its dependencies, and returns the flags that run its tests.
func (r reproduction) install(c change, name string) ([]string, error) {
	flags := []string{"--reproduce"}
	dir := filepath.Join(r.installed, name)
	command, err := os.ReadFile(filepath.Join(dir, "test_command"))
	if r.installed == "" || errors.Is(err, os.ErrNotExist) {
		return flags, nil
	} else if err != nil {
		return nil, err
	}
	_, err = output(exec.Command("cp", "-RP", dir+"/.", c.dir))
	return append(flags, "--test-command", strings.TrimSpace(string(command))), err
}

func (r reproduction) review(c change, proxy *claimant, store string, flags ...string) ([]byte, error) {
	server := httptest.NewServer(proxy)
	defer server.Close()
	args := []string{"--base", c.mergeBase, "--quick", "--json", "--yes", "--timeout", replyTimeout.String()}
	cmd := c.command(r.binary, append(args, flags...)...)
	cmd.Env = append(cmd.Env, r.goSettings...)
	cmd.Env = append(cmd.Env, "CGO_ENABLED=0", "GH_REVIEW_BASE_URL="+server.URL+"/v1", "GH_REVIEW_MODEL="+r.model, "GH_REVIEW_STATE_DIR="+filepath.Join(c.home, store))
	out, err := output(cmd)
	if cmd.ProcessState.ExitCode() == exitBlocked {
		return out, nil
	}
	return out, err
}

func printAttempts(attempts []attempt) error {
	rows := []string{"Case\tRepository\tAt\tResult\tRuling\tAdded tokens\tModel s\tTests s"}
	summary := map[string]float64{"cases": float64(len(attempts) / 2), "reproduced_at_regression": 0, "reproduced_at_fix": 0}
	for _, a := range attempts {
		rows = append(rows, fmt.Sprintf("%s\t%s\t%s\t%s\t%s\t%d\t%.0f\t%.1f", a.Case, a.Repo, a.At, a.Result, a.Ruling, a.Tokens, a.ModelSeconds, a.TestSeconds))
		if a.Result == schema.Reproduced {
			summary["reproduced_at_"+a.At]++
		}
		summary["mean_added_tokens"] += float64(a.Tokens) / float64(len(attempts))
		summary["mean_model_seconds"] += a.ModelSeconds / float64(len(attempts))
		summary["mean_test_seconds"] += a.TestSeconds / float64(len(attempts))
	}
	printTable(rows...)
	return printSummary(summary)
}
