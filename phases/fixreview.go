package phases

import (
	"cmp"
	"context"
	"slices"

	"gh-review/phases/internal/english"
	"gh-review/phases/internal/store"
	"gh-review/phases/refine"
	"gh-review/phases/verdict"
	"gh-review/schema"
)

// runAt sets up the review engine for a commit of the fix branch, with the origin's settings, criteria and stored replies.
func (l *loop) runAt(commit string, folder store.Target) *run {
	o := l.origin
	r := &run{
		Options: o.Options, console: o.console, client: o.client, roles: o.roles, lint: o.lint, asked: o.asked, workspace: o.workspace,
		pinned: o.pinned, store: folder, replies: o.replies, memoryOf: o.store, offshoot: true, notes: slices.Clone(o.notes),
	}
	r.Fresh, r.Yes = false, true
	if commit != l.state.Origin {
		r.lint = nil // its line numbers belong to the origin
	}
	r.pinned.PullRequest, r.pinned.GitHub = nil, nil
	r.pinned.Subject.Mode, r.pinned.Subject.Name, r.pinned.Subject.Number, r.pinned.Subject.Head = schema.BranchMode, l.state.Branch, 0, commit
	var weakened []string
	for _, attempt := range l.state.Attempts {
		if l.state.From == "" || attempt.Iteration < l.state.Iteration {
			weakened = union(weakened, attempt.Weakens)
		}
	}
	if len(weakened) > 0 {
		r.Focus = append(slices.Clone(r.Focus), "An automatic fix removed or weakened a test in "+english.Enumerate(weakened)+
			". Check that no behaviour lost its test, and that no failure is being hidden")
	}
	return r
}

// reviewOf reviews a commit of the fix branch as a correction of the origin, in a journal of its own.
func (l *loop) reviewOf(ctx context.Context, commit string, unfixed schema.Review) (*run, schema.Review, error) {
	if commit == l.state.Origin {
		return l.origin, unfixed, nil
	}
	r := l.runAt(commit, l.origin.store.Fixes(l.state.Origin))
	err := r.openStore(ctx)
	if err != nil {
		return nil, schema.Review{}, err
	}
	defer r.unlock()
	if _, seeded := r.journal.Latest(); !seeded {
		record, _ := l.origin.journal.Latest()
		record.Basis = 0
		for _, event := range []schema.Event{{Started: &schema.Start{Chunks: unfixed.Chunks}}, {Reviewed: &record}} {
			err = cmp.Or(err, r.record(event))
		}
	}
	if err = cmp.Or(err, r.prepare(ctx)); err != nil {
		return nil, schema.Review{}, err
	}
	outcome, err := r.review(ctx)
	return r, outcome.Review, err
}

// shadow reviews an approved head once more, with no earlier conclusion and none of the stored replies, and adds what that finds.
func (l *loop) shadow(ctx context.Context, r *run, approved schema.Review) (schema.Review, error) {
	l.origin.console.Info("Shadow pass: reviewing again with no earlier conclusions.")
	blind := l.runAt(l.state.Head, l.origin.store.Shadow(l.state.Head))
	blind.replies, blind.blind = blind.store, true // its own replies are kept only so that it can be resumed
	if err := blind.openStore(ctx); err != nil {
		return approved, err
	}
	defer blind.unlock()
	if err := blind.prepare(ctx); err != nil {
		return approved, err
	}
	second, err := blind.judge(ctx)
	if err != nil {
		return approved, err
	}
	missed := refine.Unknown(refine.Dismiss(second.Findings, r.dossier.Memories), approved.Findings)
	missed = l.policy.Targets(schema.Review{Findings: missed}, l.state)
	merged := approved
	merged.Findings = append(missed, slices.DeleteFunc(slices.Clone(approved.Findings), func(f schema.Finding) bool {
		return slices.ContainsFunc(missed, func(m schema.Finding) bool { return m.ID == f.ID })
	})...)
	if len(missed) == 0 && verdict.Obstacle(second) != "" {
		merged.Coverage.Gaps = slices.Concat(merged.Coverage.Gaps, second.Coverage.Gaps)
		return verdict.Decide(merged), nil
	}
	merged = verdict.Decide(merged)
	if err := r.keep(ctx, merged); err != nil {
		return merged, err
	}
	state := l.state
	state.Shadowed = state.Head
	return merged, l.save(state)
}
