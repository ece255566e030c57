package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"gh-review/phases/internal/git"
	"gh-review/schema"
)

// deliver takes the fixes where the user asked, and says what it did.
func (l *loop) deliver(ctx context.Context, fixed schema.Review) (done []string, err error) {
	if l.state.Head == l.state.Origin || !l.Apply && !l.Push {
		return nil, nil
	}
	r, repo := l.origin, l.origin.pinned.Repo
	if fixed.Status != schema.Complete {
		return nil, errors.New("the fixes were not taken, because their review is incomplete: run this again")
	}
	if l.Apply {
		if err := cmp.Or(l.mayApply(ctx), ctx.Err()); err != nil {
			return nil, err
		}
		if err := repo.FastForward(ctx, l.state.Head); err != nil {
			return nil, fmt.Errorf("cannot fast-forward; the fixes are on %s: %w", l.state.Branch, err)
		}
		done = append(done, fmt.Sprintf("Your branch is now at %.7s.", l.state.Head))
	}
	if l.Push {
		to, branch, err := l.upstream(ctx)
		if err == nil {
			err = r.reread(ctx)
		}
		if err == nil {
			err = repo.Push(ctx, to, l.state.Head, branch)
		}
		if err != nil {
			return done, fmt.Errorf("nothing was pushed; the fixes are on %s: %w", l.state.Branch, err)
		}
		done = append(done, fmt.Sprintf("Pushed %.7s to %s.", l.state.Head, branch))
	}
	return done, nil
}

// mayApply holds only while the user's checkout is, cleanly, exactly what was reviewed.
func (l *loop) mayApply(ctx context.Context) error {
	repo, subject := l.origin.pinned.Repo, l.origin.pinned.Subject
	if repo.Root == "" {
		return errors.New("--apply needs your clone of the repository: run it there, or use --push")
	}
	branch, branchErr := repo.Branch(ctx)
	head, headErr := repo.Commit(ctx, "HEAD")
	dirty, dirtyErr := repo.Dirty(ctx)
	named := subject.Mode == schema.BranchMode || subject.Mode == schema.BaseMode
	switch err := cmp.Or(branchErr, headErr, dirtyErr); {
	case err != nil:
		return err
	case branch == "" || head != subject.Head || named && branch != subject.Name:
		return fmt.Errorf("--apply only fast-forwards the reviewed branch from %.7s, and your checkout has moved or is elsewhere: check it out, or leave out --apply", subject.Head)
	case dirty:
		return errors.New("--apply needs a clean work tree: commit or stash your changes")
	}
	return nil
}

// upstream is the remote branch that the change lives on.
func (l *loop) upstream(ctx context.Context) (to git.Source, branch string, err error) {
	pinned := l.origin.pinned
	if pr := pinned.PullRequest; pr != nil {
		if pr.HeadRepository.Name == "" {
			return to, "", errors.New("--push has nowhere to push: the pull request's repository was deleted")
		}
		return pinned.SourceOf(ctx, pr.HeadRepository), pr.HeadBranch, nil
	}
	setting := "branch." + pinned.Subject.Name
	to.Remote = pinned.Repo.Config(setting + ".remote")
	// A branch made from origin/main tracks main, and its fixes must not land there.
	if to.Remote == "" || to.Remote == "." || pinned.Repo.Config(setting+".merge") != "refs/heads/"+pinned.Subject.Name {
		return to, "", fmt.Errorf("--push needs a branch that is pushed under its own name: run `git push -u origin %s`, or use --apply", pinned.Subject.Name)
	}
	return to, pinned.Subject.Name, nil
}

func (l *loop) report(ctx context.Context, taken bool) *schema.FixReport {
	report := &schema.FixReport{FixState: l.state}
	if l.state.Head != l.state.Origin {
		report.Worktree = l.origin.store.FixWorktree()
	}
	again := func(more ...string) string {
		return "gh review fix " + shellquote.Join(slices.Concat(l.Arguments, more)...)
	}
	switch l.state.Stop {
	case schema.AtCheckpoint:
		if report.Resume = again("--continue"); l.state.Iteration >= l.policy.MaxIterations {
			report.Resume = again("--continue", "--max-iterations", strconv.Itoa(l.state.Iteration+2))
		}
	case schema.AtIterationCap:
		report.Resume = again("--max-iterations", strconv.Itoa(l.state.Iteration+2))
	case schema.ReviewFailed:
		report.Resume = strings.TrimSpace(again())
	}
	if report.Worktree != "" && !taken {
		if report.Next = again("--apply"); l.origin.pinned.PullRequest != nil && l.mayApply(ctx) != nil {
			report.Next = again("--push")
		}
	}
	return report
}
