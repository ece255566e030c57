package phases

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"gh-review/phases/adjudicate"
	"gh-review/phases/checklist"
	"gh-review/phases/internal/diff"
	"gh-review/phases/internal/secret"
	"gh-review/phases/internal/work"
	"gh-review/phases/refine"
	"gh-review/phases/review"
	"gh-review/phases/trace"
	"gh-review/phases/verdict"
	"gh-review/schema"
)

// judge is the three rounds of model calls. Nothing is asked about a revision that is already stale.
func (r *run) judge(ctx context.Context) (schema.Review, error) {
	if err := r.begin(); err != nil {
		return schema.Review{}, err
	}
	for _, round := range []func(context.Context) error{r.readBrief, r.reviewAndCheck, r.adjudicate} {
		if err := r.reread(ctx); err != nil {
			return schema.Review{}, err
		}
		if err := cmp.Or(round(ctx), ctx.Err()); err != nil {
			return schema.Review{}, err
		}
	}
	result := verdict.Decide(secret.WithoutPrivateQuotes(r.draft(), r.dossier))
	result.Findings = r.converge(ctx, result.Findings)
	return verdict.Decide(result), nil
}

func (r *run) readBrief(ctx context.Context) error {
	if r.Quick {
		return nil
	}
	r.console.Step("Reading the change")
	brief, gaps := checklist.Brief(ctx, r.client, r.dossier, r.roles.First)
	premises, doubts := checklist.Premises(r.dossier.Trace.Premises, brief)
	r.brief, r.dossier.Summary, r.dossier.Trace.Premises = brief, brief.Summary, premises
	r.dossier.Request.Criteria = checklist.Criteria(r.dossier.Request.Criteria, brief)
	r.sightings, r.gaps = append(r.sightings, doubts...), append(r.gaps, gaps...)
	return nil
}

func (r *run) reviewAndCheck(ctx context.Context) error {
	r.console.Step("Reviewing")
	var reviewed review.Result
	var checked checklist.Result
	var round sync.WaitGroup
	round.Go(func() { reviewed = review.Run(ctx, r.client, r.dossier, r.panel()) })
	round.Go(func() { checked = r.checker().Run(ctx, r.entries()) })
	round.Wait()
	r.items, r.sightings = checked.Items, slices.Concat(r.sightings, reviewed.Sightings, checked.Sightings)
	r.gaps, r.notes = slices.Concat(r.gaps, reviewed.Gaps, checked.Gaps), append(r.notes, reviewed.Notes...)
	return r.refine(ctx)
}

func (r *run) adjudicate(ctx context.Context) error {
	r.console.Step("Checking the findings")
	judge := adjudicate.Judge{Client: r.client, Model: r.roles.Adjudicator, Dossier: r.dossier, Head: r.head, Threshold: r.Threshold, Serve: r.serve}
	findings, gaps := judge.Run(ctx, r.findings)
	r.items, findings = checklist.Reconcile(r.items, findings)
	r.findings, r.fixed = r.recheck().Settle(findings)
	r.gaps = append(r.gaps, gaps...)
	return nil
}

// refine makes findings of all that has been seen so far, and of what earlier reviews left.
func (r *run) refine(ctx context.Context) error {
	files, err := r.head.Files(ctx, r.dossier.Change, refine.Paths(r.sightings))
	findings := refine.Findings(r.dossier, files, r.sightings)
	r.findings = r.recheck().Carry(refine.Dismiss(findings, r.dossier.Memories))
	return err
}

// converge needs the files as the previous review saw them. Without them, every suggestion stays.
func (r *run) converge(ctx context.Context, findings []schema.Finding) []schema.Finding {
	earlier := r.dossier.Earlier
	isNewSuggestion := func(f schema.Finding) bool { return f.History == schema.Fresh && f.Severity == schema.Suggestion }
	if !earlier.Thorough || !slices.ContainsFunc(findings, isNewSuggestion) {
		return findings
	}
	previous, err := diff.NewSnapshot(ctx, r.pinned.Repo, earlier.Head)
	if err != nil && r.pinned.FetchCommit(ctx, earlier.Head) {
		previous, err = diff.NewSnapshot(ctx, r.pinned.Repo, earlier.Head)
	}
	if err != nil {
		return findings
	}
	before, _ := previous.Read(ctx, refine.PathsOf(findings)...)
	return refine.Converge(findings, before)
}

func (r *run) panel() review.Panel {
	return review.Panel{Roles: r.roles, Quick: r.Quick}
}

func (r *run) entries() []checklist.Entry { return checklist.Build(r.dossier, r.brief.Checklist) }

func (r *run) checker() checklist.Checker {
	return checklist.Checker{Client: r.client, Model: r.roles.Second, Dossier: r.dossier, Head: r.head, Serve: r.serve}
}

func (r *run) recheck() refine.Recheck { return refine.Recheck{Dossier: r.dossier, Items: r.items} }

func (r *run) serve(ctx context.Context, requests []string) []work.Snippet {
	return trace.Serve(ctx, r.head, requests)
}
