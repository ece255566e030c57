package gather

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"gh-review/phases/internal/english"
	"gh-review/phases/internal/github"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

const (
	mostLogs   = 12
	logsAtOnce = 4
	shownLogs  = 4
	// logBytes is for all the logs together. Every reviewer of every chunk pays for it.
	logBytes = 16 << 10
	logsTime = 45 * time.Second
)

// Logs returns the checks with the failing part of each failed job's log, and without the jobs
// in which it was gh review that failed. A log that cannot be read gives only a warning.
// The logs take no more than room bytes.
func Logs(ctx context.Context, client *github.Client, repo work.Repository, checks []work.CheckRun, room int) (_ []work.CheckRun, warnings []string) {
	timed, stop := context.WithTimeout(ctx, logsTime)
	defer stop()
	failures := make([]failure, len(checks))
	errs := make([]error, len(checks))
	var reads errgroup.Group
	reads.SetLimit(logsAtOnce)
	for _, i := range failedJobs(checks) {
		reads.Go(func() error {
			errs[i] = client.JobLog(timed, repo, checks[i].Job, func(log io.Reader) (err error) {
				failures[i], err = findFailure(log)
				return err
			})
			return nil
		})
	}
	_ = reads.Wait() // each error is in errs
	var kept []work.CheckRun
	for i, check := range checks {
		if errs[i] == nil {
			check.Log = failures[i].text
		}
		if !failures[i].isOurs {
			kept = append(kept, check)
		}
	}
	fitLogs(kept, min(room, logBytes))
	if ctx.Err() != nil {
		return kept, nil
	}
	return kept, unreadLogs(checks, errs)
}

// fitLogs keeps the first few logs that differ, since the jobs of a matrix often fail alike.
func fitLogs(checks []work.CheckRun, budget int) {
	var shown []string
	for i, check := range checks {
		if len(shown) == shownLogs || slices.Contains(shown, check.Log) {
			checks[i].Log = ""
		} else if check.Log != "" {
			shown = append(shown, check.Log)
		}
	}
	share := fairShare(shown, budget)
	for i, check := range checks {
		checks[i].Log = withoutMiddle(check.Log, share)
	}
}

// failedJobs returns the positions of the checks whose logs are read.
func failedJobs(checks []work.CheckRun) []int {
	var jobs []int
	for i, check := range checks {
		if check.Failed() && check.Job != 0 && len(jobs) < mostLogs {
			jobs = append(jobs, i)
		}
	}
	return jobs
}

// unreadLogs words one warning for each cause.
func unreadLogs(checks []work.CheckRun, errs []error) []string {
	names := map[string][]string{}
	for i, err := range errs {
		if errors.Is(err, context.DeadlineExceeded) {
			err = fmt.Errorf("it took more than %s to read", logsTime)
		}
		if err != nil {
			names[err.Error()] = append(names[err.Error()], checks[i].Name)
		}
	}
	var warnings []string
	for cause, failed := range names {
		warnings = append(warnings, fmt.Sprintf("The review goes on without the CI log of %s: %s.", english.Enumerate(failed), cause))
	}
	slices.Sort(warnings)
	return warnings
}

// WithCurrentChecks brings a stored review up to date with CI, which may have finished since.
func WithCurrentChecks(review schema.Review, discussion work.Discussion, tell func(string)) schema.Review {
	isNews := func(check work.CheckRun) bool {
		return check.Log != "" && !slices.Contains(review.FailingChecks, check.Name)
	}
	if slices.ContainsFunc(discussion.Checks, isNews) {
		tell("CI has failed since that review. With --fresh, the reviewers read its log.")
	}
	review.FailingChecks = discussion.FailingChecks()
	return review
}
