package phases

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"gh-review/phases/gate"
	"gh-review/phases/gather"
	"gh-review/phases/internal/compose"
	"gh-review/phases/internal/diff"
	"gh-review/phases/internal/secret"
	"gh-review/phases/scope"
	"gh-review/phases/verdict"
	"gh-review/schema"
)

const longestDocument = 256 << 10

// readDocument reads the file of --plan or --architecture.
func readDocument(flag, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read --%s: %w", flag, err)
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, longestDocument+1))
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read --%s: %w", flag, err)
	case len(data) > longestDocument:
		return "", fmt.Errorf("%s is past the limit of 256 KiB for --%s: give only the part that this change is about", path, flag)
	}
	return secret.Mask(diff.Decode(data)), nil
}

// wantsGates is also true unasked after a gate wanted changes, since only a gate can lift that.
func (r *run) wantsGates() bool {
	history := gate.History(r.journal)
	if len(history) == 0 || r.Gates || r.settings.Gates {
		return r.Gates || r.settings.Gates
	}
	last := history[len(history)-1]
	return !last.Passes() && last.Head != r.pinned.Subject.Head
}

func (r *run) gateEvidence(review schema.Review) compose.GateEvidence {
	return compose.GateEvidence{Dossier: r.dossier, Review: review, Plan: r.plan, Architecture: r.architecture, History: gate.History(r.journal)}
}

// passGates returns the review, bound to the current base, with the gates' decisions that are in force.
func (r *run) passGates(ctx context.Context, review schema.Review) (schema.Review, error) {
	review.Subject, review.Gates = r.pinned.Subject, nil
	if verdict.Decide(review).Verdict.Unreserved() && r.wantsGates() {
		gaps, err := r.askGates(ctx, review)
		if err != nil {
			return review, err
		}
		review.Coverage.Gaps = slices.Concat(review.Coverage.Gaps, gaps)
	}
	review.Gates = gate.InForce(r.journal, review.Subject)
	return verdict.Decide(review), nil
}

func (r *run) askGates(ctx context.Context, review schema.Review) ([]schema.Gap, error) {
	// A change that does not merge is not the one that would land.
	if clean, err := r.pinned.MergesCleanly(ctx); r.pinned.PullRequest != nil && (err != nil || !clean) {
		return nil, cmp.Or(err, scope.ErrConflict)
	}
	active := gate.InForce(r.journal, review.Subject)
	if r.Fresh {
		active = nil
	}
	for {
		next, due := gate.Next(active, r.gateEvidence(review))
		if !due {
			return nil, nil
		}
		r.console.Step("Asking the " + string(next))
		if err := r.rereadExactly(ctx, review.Subject); err != nil {
			return nil, err
		}
		decision, failure := r.askGate(ctx, next, review)
		if failure != nil {
			return []schema.Gap{schema.Failure(schema.GateFailed, "gate/"+string(next), failure)}, ctx.Err()
		}
		// A decision about a revision that moved meanwhile is not kept.
		if err := r.rereadExactly(ctx, review.Subject); err != nil {
			return nil, err
		}
		if err := r.record(schema.Event{Gate: &decision}); err != nil {
			return nil, err
		}
		active = gate.InForce(r.journal, review.Subject)
	}
}

// askGate reads the pull request's evidence anew, and asks nothing on part of it.
func (r *run) askGate(ctx context.Context, which schema.Gate, review schema.Review) (_ schema.GateResult, err error) {
	if r.noModel != nil {
		return schema.GateResult{}, r.noModel
	}
	if pr := r.pinned.PullRequest; pr != nil {
		if r.dossier.Discussion, err = gather.Discussion(ctx, r.pinned.GitHub, *pr); err != nil {
			return schema.GateResult{}, fmt.Errorf("the pull request's evidence is incomplete: %w", err)
		}
	}
	decision, err := gate.Ask(ctx, r.client, which, r.gateEvidence(review), r.roles.Adjudicator)
	return secret.WithoutPrivateQuotes(schema.Review{Gates: []schema.GateResult{decision}}, r.dossier).Gates[0], err
}
