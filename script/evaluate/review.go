package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"

	"gh-review/schema"
)

// reviewCase is one line of a set: a real change and its known defects.
type reviewCase struct {
	Repo, Base, Head, Fix string
	Findings              []label
	control               bool // a fix commit, presumably clean
}

type label struct {
	Path  string
	Lines []int
	Text  string
}

// comment is one thing that a reviewer said.
type comment struct {
	Path    string
	Line    int
	Text    string
	Serious bool
	Label   int // the label that the judge matched it to, from 1, or 0
}

// opinion is one system's review of one case.
type opinion struct {
	Comments []comment
	Verdict  string
	Tokens   int
}

// trial is a case with both systems' reviews, judged.
type trial struct {
	reviewCase
	ours, baseline opinion
}

// study is one run of the measurement.
type study struct {
	binary, version string
	repos, out      string
	model           endpoint
}

func reviewQuality(binary string, args []string) error {
	flags := flag.NewFlagSet("review", flag.ExitOnError)
	s := study{binary: binary}
	flags.StringVar(&s.repos, "repos", ".", "the `folder` that holds a clone of each repository, as OWNER/NAME or NAME")
	flags.StringVar(&s.out, "out", "dist/eval", "the `folder` that keeps every result, so that a run can be resumed")
	judgeModel := flags.String("judge", "", "the judge's `model` (default GH_REVIEW_MODEL)")
	controls := flags.Bool("controls", true, "also review each case's fix commit")
	jobs := flags.Int("jobs", 4, "cases at a time")
	if _ = flags.Parse(args); flags.NArg() != 1 {
		return errors.New("usage: script/eval review [FLAG...] CASES.jsonl")
	}
	cases, err := readCases(flags.Arg(0), *controls)
	if err != nil {
		return err
	}
	if err := s.prepare(*judgeModel); err != nil {
		return err
	}
	trials := make([]trial, len(cases))
	var all errgroup.Group
	all.SetLimit(max(1, *jobs))
	for i, c := range cases {
		all.Go(func() (err error) {
			if trials[i], err = s.try(c); err != nil {
				log.Printf("%s: %v", c.name(), err)
				return errors.New("some cases failed: run this again to resume")
			}
			return nil
		})
	}
	if err := all.Wait(); err != nil {
		return err
	}
	return printQuality(trials)
}

func (s *study) prepare(judge string) (err error) {
	if s.model, err = endpointFromEnvironment(judge); err != nil {
		return err
	}
	if s.out, err = filepath.Abs(s.out); err != nil {
		return err
	}
	program, err := os.ReadFile(s.binary)
	s.version = schema.Hash(string(program), strings.Join(s.model.variables, " "))[:12]
	return errors.Join(err, os.MkdirAll(s.out, 0o700))
}

// readLines decodes a file of one JSON value on each line.
func readLines[T any](path string) ([]T, error) {
	data, err := os.ReadFile(path)
	var values []T
	for decoder := json.NewDecoder(bytes.NewReader(data)); err == nil && decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("%s, record %d: %w", path, len(values)+1, err)
		}
		values = append(values, value)
	}
	return values, err
}

func readCases(path string, controls bool) ([]reviewCase, error) {
	cases, err := readLines[reviewCase](path)
	for _, c := range cases {
		if controls && c.Fix != "" {
			cases = append(cases, reviewCase{Repo: c.Repo, Base: c.Fix + "^", Head: c.Fix, control: true})
		}
	}
	return cases, err
}

func (c reviewCase) name() string { return fmt.Sprintf("%s-%.8s", filepath.Base(c.Repo), c.Head) }

func (s study) try(c reviewCase) (t trial, err error) {
	t.reviewCase = c
	path := filepath.Join(s.repos, c.Repo)
	if _, err := os.Stat(path); err != nil {
		path = filepath.Join(s.repos, filepath.Base(c.Repo))
	}
	err = withClone(s.binary, path, func(repo *clone) error {
		if _, err := repo.git("", "update-ref", "--no-deref", "HEAD", c.Head); err != nil {
			return err
		}
		var both errgroup.Group
		both.Go(func() (err error) { t.ours, err = s.ourReview(repo, c); return err })
		both.Go(func() (err error) { t.baseline, err = s.baseline(repo, c); return err })
		return both.Wait()
	})
	if err == nil {
		err = s.judge(&t)
	}
	return t, err
}

// kept returns the file of that name in the results, making it first if need be.
func (s study) kept(name string, produce func() ([]byte, error)) ([]byte, error) {
	path := filepath.Join(s.out, name)
	if data, err := os.ReadFile(path); err == nil && json.Valid(data) {
		return data, nil
	}
	data, err := produce()
	if err != nil {
		return nil, err
	}
	return data, os.WriteFile(path, data, 0o600)
}

// ourReview keeps a result for each build and choice of models.
func (s study) ourReview(repo *clone, c reviewCase) (opinion, error) {
	name := c.name() + "." + schema.Hash(c.Base, s.version)[:12]
	data, err := s.kept(name+".review.json", func() ([]byte, error) {
		cmd := repo.command(s.binary, "--base", c.Base, "--json", "--yes", "--timeout", "1h")
		cmd.Env = append(cmd.Env, s.model.variables...)
		cmd.Env = append(cmd.Env, "GH_REVIEW_API_KEY="+s.model.key)
		out, err := output(cmd)
		if err != nil && cmd.ProcessState.ExitCode() != exitBlocked {
			return nil, err
		}
		return out, nil
	})
	var review schema.Review
	if err == nil {
		err = json.Unmarshal(data, &review)
	}
	ours := opinion{Verdict: string(review.Verdict), Tokens: review.Usage.InputTokens + review.Usage.OutputTokens}
	for _, f := range review.Findings {
		if f.Stands() {
			ours.Comments = append(ours.Comments, comment{Path: f.Path, Line: f.Line, Text: f.Claim + " " + f.Why, Serious: f.Serious()})
		}
	}
	return ours, err
}
