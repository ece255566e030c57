package phases

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"gh-review/phases/adjudicate"
	"gh-review/phases/checklist"
	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/work"
	"gh-review/phases/refine"
	"gh-review/phases/reproduce"
	"gh-review/phases/review"
	"gh-review/schema"
)

// judged is what has been found so far. Each round returns a new one.
type judged struct {
	dossier   work.Dossier
	brief     schema.Brief
	reviewers []string
	sightings []work.Sighting
	reports   []schema.Report
	items     []schema.Item
	findings  []schema.Finding
	fixed     []schema.Finding
	gaps      []schema.Gap
	notes     []string
}

// round is model calls that run side by side.
type round func(context.Context, prepared, *llm.Client, judged) (judged, error)

func readBrief(ctx context.Context, c prepared, client *llm.Client, j judged) (judged, error) {
	if !j.dossier.Depth.Brief {
		return j, nil
	}
	c.Console.Step("Reading the change")
	brief, gaps := checklist.Brief(ctx, client, j.dossier, c.Roles.First)
	premises, doubts := checklist.Premises(j.dossier.Trace.Premises, brief)
	j.brief = brief
	j.dossier.Summary = brief.Summary
	j.dossier.Trace.Premises = premises
	j.dossier.Request.Criteria = checklist.Criteria(j.dossier.Request.Criteria, brief.Vague)
	raise(ctx, c, doubts)
	j.sightings = slices.Concat(j.sightings, doubts)
	j.gaps = slices.Concat(j.gaps, gaps)
	return j, nil
}

func reviewAndCheck(ctx context.Context, c prepared, client *llm.Client, j judged) (judged, error) {
	c.Console.Step("Reviewing")
	var reviewed review.Result
	var checked checklist.Result
	var both sync.WaitGroup
	panel := c.panel()
	panel.Raise = func(sightings []work.Sighting) { raise(ctx, c, sightings) }
	both.Go(func() { reviewed = review.Run(ctx, client, j.dossier, panel) })
	both.Go(func() {
		checked = c.checker(client, j.dossier).Run(ctx, j.entries())
		raise(ctx, c, checked.Sightings)
	})
	both.Wait()
	j.items = checked.Items
	j.reviewers = reviewed.Reviewers
	j.brief.Summary = cmp.Or(j.brief.Summary, reviewed.Summary)
	j.dossier.Request.Criteria = checklist.Criteria(j.dossier.Request.Criteria, checked.Vague)
	j.sightings = slices.Concat(j.sightings, reviewed.Sightings, checked.Sightings)
	j.gaps = slices.Concat(j.gaps, reviewed.Gaps, checked.Gaps)
	j.notes = slices.Concat(j.notes, reviewed.Notes)
	j, err := refined(ctx, c, j)
	j.findings = reproduce.Inherit(j.findings, j.dossier.Earlier)
	return j, err
}

// raise stores serious sightings at once, so that a run that fails or is killed leaves them to the next.
func raise(ctx context.Context, c prepared, sightings []work.Sighting) {
	serious := slices.DeleteFunc(slices.Clone(sightings), func(s work.Sighting) bool { return !s.Serious() || s.Withdrawn })
	if len(serious) == 0 {
		return
	}
	files, _ := c.head.Files(context.WithoutCancel(ctx), c.dossier.Change, refine.Paths(serious)) // or else they stay unplaced
	findings := c.decide(schema.Review{Findings: refine.Findings(c.dossier, files, serious)}).Findings
	if err := c.log.Append(schema.Event{Subject: c.Subject, Raised: findings}); err != nil {
		c.Console.Warn(err.Error())
	}
}

// refined makes findings of all that has been seen so far, and of what earlier runs left.
func refined(ctx context.Context, c prepared, j judged) (judged, error) {
	earlier := j.dossier.Earlier
	sightings := refine.WithUnheard(j.sightings, earlier.Unheard)
	files, err := c.head.Files(ctx, j.dossier.Change, refine.Paths(sightings))
	findings := refine.Findings(j.dossier, files, sightings)
	j.findings = refine.Dismiss(c.recheck(j).Carry(findings), j.dossier.Memories, c.threshold)
	j.reports = work.Reports(sightings, earlier.Standing)
	return j, err
}

func rerunTests(ctx context.Context, c prepared, client *llm.Client, j judged) (judged, error) {
	if len(j.dossier.Earlier.Standing) > 0 {
		c.Console.Step("Running the stored tests")
		j.dossier.Earlier.Standing = c.tester(client, j).Rerun(ctx)
	}
	return j, nil
}

func reproduceFindings(ctx context.Context, c prepared, client *llm.Client, j judged) (judged, error) {
	if len(j.findings) > 0 {
		c.Console.Step("Testing the findings")
		j.findings = c.tester(client, j).Run(ctx, j.findings)
	}
	return j, nil
}

func adjudicateFindings(ctx context.Context, c prepared, client *llm.Client, j judged) (judged, error) {
	c.Console.Step("Checking the findings")
	findings, gaps := c.adjudicator(client, j.dossier).Run(ctx, j.findings)
	j.items, findings = checklist.Reconcile(j.items, findings)
	j.findings, j.fixed = c.recheck(j).Settle(findings)
	j.gaps = slices.Concat(j.gaps, gaps, c.lookUps.Gaps())
	return j, nil
}

// certainCalls lists the calls that are made whatever the models answer.
func certainCalls(c prepared) []llm.Call {
	var calls []llm.Call
	if c.dossier.Depth.Brief {
		calls = append(calls, checklist.BriefCall(c.dossier, c.Roles.First))
	}
	return slices.Concat(calls, review.Calls(c.dossier, c.panel()), c.checker(c.Client, c.dossier).Calls(c.entries()))
}

func (c prepared) panel() review.Panel { return review.Panel{Roles: c.Roles, LookUp: c.lookUps.Serve} }

func (c prepared) checker(client *llm.Client, d work.Dossier) checklist.Checker {
	return checklist.Checker{Client: client, Model: c.Roles.Second, Dossier: d, Head: c.head, LookUp: c.lookUps.Serve}
}

func (c prepared) tester(client *llm.Client, j judged) reproduce.Tester {
	return reproduce.Tester{Runner: c.runner, Client: client, Model: c.Roles.First, Dossier: j.dossier, Head: c.head, LookUp: c.lookUps.Serve}
}

func (c prepared) adjudicator(client *llm.Client, d work.Dossier) adjudicate.Judge {
	return adjudicate.Judge{Client: client, Model: c.Roles.Adjudicator, Dossier: d, Head: c.head, Threshold: c.threshold, LookUp: c.lookUps.Serve}
}

func (j judged) entries() []checklist.Entry { return checklist.Build(j.dossier, j.brief.Checklist) }

func (c prepared) recheck(j judged) refine.Recheck {
	return refine.Recheck{Dossier: j.dossier, Items: j.items, Threshold: c.threshold}
}
