package phases

import (
	"context"
	"slices"

	"gh-review/phases/adjudicate"
	"gh-review/phases/checklist"
	"gh-review/phases/gate"
	"gh-review/phases/internal/compose"
	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/work"
	"gh-review/phases/plan"
	"gh-review/phases/refine"
	"gh-review/phases/verdict"
	"gh-review/schema"
)

// decide gives a review its verdict. Every review that is shown, stored or posted
// comes from here, so this is the one place where private text is taken out.
func (c prepared) decide(review schema.Review) schema.Review {
	return verdict.Decide(c.private.Scrub(review))
}

func (c prepared) record(review schema.Review) schema.Record {
	return schema.Record{Review: review, Inputs: c.inputs, Basis: c.basis}
}

// draft is the review as far as it has got, without a verdict.
func draft(c prepared, j work.Judged) schema.Review {
	review := j.Draft()
	review.Subject, review.Files = c.Subject, plan.Entries(j.Dossier, j.Brief.Files)
	review.Usage, review.Artifacts = c.Client.Usage(), c.log.Target.Dir
	run := &review.Run
	run.Threshold, run.Scope, run.LookUps = c.threshold, c.Scope.Paths, c.lookUps.Served()
	run.Config, run.Stack, run.Rules = c.config.Source, c.stack, compose.RulesUsed(j.Dossier)
	if c.HasModels() {
		run.Models = c.Roles.Describe()
	} else if !c.NoModel && len(review.Chunks) > 0 {
		review.Coverage.Gaps = slices.Concat(j.Gaps, []schema.Gap{llm.NoModelGap(c.WhyNoModel)})
	}
	return review
}

// finished is the review after the last round.
func finished(ctx context.Context, c prepared, j work.Judged) schema.Review {
	review := c.decide(draft(c, j))
	if earlier := j.Dossier.Earlier; earlier.Thorough && slices.ContainsFunc(review.Findings, refine.IsNewSuggestion) {
		before := c.ReadAt(ctx, earlier.Head, refine.PathsOf(review.Findings))
		review.Findings = refine.WithoutAfterthoughts(review.Findings, before)
	}
	review.Findings = refine.FewSuggestions(review.Findings)
	return c.decide(review)
}

// unfinished is what was found before the adjudicator was asked. That is never a verdict.
func unfinished(c prepared, j work.Judged) schema.Review {
	j.Findings, j.Fixed = c.recheck(j).Settle(adjudicate.Unheard(j.Findings, c.threshold))
	j.Items = checklist.Items(entries(j))
	review := draft(c, j)
	review.Gates = gate.InForce(c.log.Journal(), c.Subject)
	review = c.decide(review)
	if c.NoModel {
		return verdict.Withhold(review, schema.Mechanical, "")
	}
	return verdict.Withhold(review, schema.Incomplete, verdict.Obstacle(review))
}

// endWithoutModels ends a run that has nothing to ask, or may not ask.
func endWithoutModels(ctx context.Context, c prepared) (work.Outcome, error) {
	outcome := work.Outcome{Review: unfinished(c, c.Judged)}
	switch {
	case len(c.Dossier.Chunks) == 0:
		outcome.Review = verdict.NothingToReview(outcome.Review)
		// If there once was something, the journal must learn that it is gone.
		if _, reviewed := c.log.Journal().Latest(); reviewed && !c.OnlyReads() && len(outcome.Review.Files) == 0 {
			outcome.Review.Findings, outcome.Review.Reports = nil, nil
			return outcome, keep(ctx, c, c.record(outcome.Review))
		}
		return outcome, nil
	case c.DryRun:
		return work.Outcome{Review: planned(c, outcome.Review)}, nil
	case !c.NoModel:
		outcome.NeedsKey = c.WhyNoModel
	}
	return outcome, c.log.WriteReport(outcome.Review)
}

// planned is the result of a dry run.
func planned(c prepared, review schema.Review) schema.Review {
	if c.WhyNoModel != nil {
		c.Roles = llm.DefaultRoles()
	}
	stored := func(call llm.Call) bool { return !c.Fresh && call.StoredIn(c.replies) }
	run := plan.Run{Calls: certainCalls(c), Stored: stored, Reproduce: c.Reproduce.Enabled}
	if c.wantsGates() {
		evidence := c.gateEvidence(review)
		run.Gates = []llm.Call{gate.Call(schema.Planner, evidence, c.Roles.Adjudicator), gate.Call(schema.Architect, evidence, c.Roles.Adjudicator)}
	}
	return verdict.Withhold(plan.Estimate(review, run), schema.Planned, "no model was called")
}
