package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gh-review/phases/fix"
	"gh-review/phases/internal/diff"
	"gh-review/phases/internal/render"
	"gh-review/schema"
)

// correct is one iteration: one call for edits, then a commit and a check for each finding.
func (l *loop) correct(ctx context.Context, r *run, review schema.Review) error {
	r.console.Step(fmt.Sprintf("Fixing, iteration %d of %d", l.state.Iteration, l.policy.MaxIterations))
	// This round's own attempts stay out, so that a resumed round finds its stored reply.
	atStart := l.state
	atStart.Attempts = slices.DeleteFunc(slices.Clone(l.state.Attempts), func(a schema.Attempt) bool { return a.Iteration == l.state.Iteration })
	r.client.UseCache(l.origin.replies, true)
	fixer := fix.Fixer{Client: r.client, Model: r.roles.First, Dossier: r.dossier, Head: r.head, Serve: r.serve}
	proposals, err := fixer.Propose(ctx, l.policy.Targets(review, atStart), atStart)
	if err != nil {
		return fmt.Errorf("cannot get corrections, so run this again: %w", err)
	}
	for _, proposal := range proposals {
		if l.tried(proposal.Finding) == "" {
			if err := l.try(ctx, proposal); err != nil {
				return err
			}
		}
	}
	// With two defects under one check, neither fix passes alone.
	together := slices.DeleteFunc(proposals, func(p fix.Proposal) bool { return l.tried(p.Finding) != schema.RolledBack })
	if len(together) > 1 {
		if err := l.try(ctx, together...); err != nil {
			return err
		}
	}
	state := l.state
	state.From = ""
	return l.save(state)
}

// tried returns what last became of a finding in this iteration, or "".
func (l *loop) tried(f schema.Finding) schema.FixOutcome {
	for _, attempt := range slices.Backward(l.state.Attempts) {
		if attempt.Finding == f.ID && attempt.Iteration == l.state.Iteration {
			return attempt.Outcome
		}
	}
	return ""
}

// try commits each proposal, runs the check once, and keeps all of the commits or none.
func (l *loop) try(ctx context.Context, proposals ...fix.Proposal) error {
	state, head := l.state, l.state.Head
	var attempts []schema.Attempt
	for _, proposal := range proposals {
		attempt, err := l.commit(ctx, head, proposal)
		if err != nil {
			return err
		}
		attempts, head = append(attempts, attempt), cmp.Or(attempt.Commit, head)
	}
	failure := l.verify(ctx, head)
	if failure != nil && !errors.Is(failure, fix.ErrCheckFailed) {
		return failure
	} else if failure == nil {
		state.Head = head
	}
	for i := range attempts {
		if a := &attempts[i]; a.Outcome == schema.Committed && failure != nil {
			a.Outcome, a.Reason, a.Commit, a.Weakens = schema.RolledBack, failure.Error(), "", nil
		} else if a.Outcome == schema.Committed {
			a.Verified = l.check.Command != ""
		}
		l.origin.console.Info(fmt.Sprintf("%s: %s", strings.ReplaceAll(string(attempts[i].Outcome), "_", " "), attempts[i].Claim))
	}
	state.Attempts = slices.Concat(state.Attempts, attempts)
	// The journal leads, so that after a crash the branch can only be behind it.
	if err := l.save(state); err != nil || l.tree == nil && state.Head == state.Origin {
		return err
	}
	return l.place(ctx, state.Branch, state.Head)
}

func (l *loop) commit(ctx context.Context, parent string, proposal fix.Proposal) (schema.Attempt, error) {
	f, repo := proposal.Finding, l.origin.pinned.Repo
	switch {
	case len(proposal.Edits) == 0 && proposal.Skipped != "":
		return fix.AttemptAt(f, l.state, schema.Parked, proposal.Skipped), nil
	case len(proposal.Edits) == 0:
		return fix.AttemptAt(f, l.state, schema.Refused, "no edit was proposed"), nil
	}
	tree, err := diff.NewSnapshot(ctx, repo, parent)
	if err != nil {
		return schema.Attempt{}, err
	}
	patch, err := fix.Apply(ctx, tree, proposal.Edits)
	if errors.Is(err, fix.ErrRefused) {
		return fix.AttemptAt(f, l.state, schema.Refused, err.Error()), nil
	} else if err != nil {
		return schema.Attempt{}, err
	}
	attempt := fix.AttemptAt(f, l.state, schema.Committed, "")
	attempt.Weakens = patch.Weakens
	attempt.Commit, err = repo.CommitFiles(ctx, parent, patch.Files, render.CommitMessage(f))
	return attempt, err
}

// verify runs the check on a commit that is not yet on the branch.
func (l *loop) verify(ctx context.Context, commit string) error {
	if commit == l.state.Head {
		return nil
	}
	if err := l.place(ctx, "", commit); err != nil || l.check.Command == "" {
		return err
	}
	l.origin.console.Step("Running " + l.check.Command)
	return l.check.Run(ctx, l.tree.Root)
}

// place puts the worktree at a commit. It is detached only while a fix is on
// trial, so a detached one holds nothing of the user's and may be overwritten.
func (l *loop) place(ctx context.Context, branch, commit string) (err error) {
	if dir := l.origin.store.FixWorktree(); l.tree == nil {
		if l.tree, err = l.origin.pinned.Repo.Workbench(ctx, dir, commit); err != nil {
			return fmt.Errorf("cannot use the worktree %s: %w", dir, err)
		}
	}
	return l.tree.Place(ctx, branch, commit)
}
