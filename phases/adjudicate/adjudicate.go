// Package adjudicate has one model check each finding that could matter against
// the code. It can confirm, reject or doubt a finding, and never add one.
package adjudicate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	"gh-review/phases/internal/compose"
	"gh-review/phases/internal/diff"
	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// largestBatch keeps the reply within what a model will write.
const largestBatch = 40

// Judge rules on the findings of one change.
type Judge struct {
	Client    *llm.Client
	Model     llm.Model
	Dossier   work.Dossier
	Head      *diff.Snapshot
	Threshold schema.Severity
	LookUp    llm.LookUp

	known []compose.Candidate // confirmed already, and shown only so that they are not repeated
}

// Run returns the findings with their rulings. Without candidates it makes no call.
func (j Judge) Run(ctx context.Context, findings []schema.Finding) ([]schema.Finding, []schema.Gap) {
	var candidates []compose.Candidate
	ids := make([]string, len(findings))
	called := slices.ContainsFunc(findings, func(f schema.Finding) bool { return isCandidate(f, j.Threshold) })
	for i, f := range findings {
		if isCandidate(f, j.Threshold) || called && mayRepeat(findings, i) {
			ids[i] = "F" + strconv.Itoa(len(candidates)+1)
			candidates = append(candidates, compose.Candidate{ID: ids[i], Finding: f})
		} else if f.Ruling == schema.Confirmed && len(j.known) < largestBatch {
			ids[i] = "K" + strconv.Itoa(len(j.known)+1)
			j.known = append(j.known, compose.Candidate{ID: ids[i], Finding: f})
		}
	}
	if len(candidates) == 0 {
		return findings, nil
	}
	rulings, err := j.hear(ctx, candidates)
	var gaps []schema.Gap
	if err != nil {
		gaps = []schema.Gap{schema.Failure(schema.AdjudicationFailed, "adjudicate", err)}
	}
	return apply(Unheard(findings, j.Threshold), ids, rulings), gaps
}

func isCandidate(f schema.Finding, threshold schema.Severity) bool {
	couldBlock := f.Severity.AtLeast(threshold) || hasOwnRule(f)
	return f.Ruling == schema.Unchecked && (couldBlock || f.Severity.AtLeast(schema.Important))
}

// mayRepeat reports whether a reviewer's suggestion shares its lines with another finding. If there is a call anyway, it is heard too, so that nothing is said twice.
func mayRepeat(findings []schema.Finding, i int) bool {
	f := findings[i]
	return f.Ruling == schema.Unchecked && f.Line > 0 && slices.ContainsFunc(findings, func(other schema.Finding) bool {
		return other.ID != f.ID && other.Path == f.Path && other.Side == f.Side && work.SpanOf(other).Widen(1).Overlaps(work.SpanOf(f))
	})
}

// Unheard marks the candidates as uncertain, for a run that has no adjudicator.
func Unheard(findings []schema.Finding, threshold schema.Severity) []schema.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		if isCandidate(f, threshold) {
			findings[i].Ruling, findings[i].Reason = schema.Uncertain, "No model has checked it."
		}
	}
	return findings
}

// hear asks about the candidates in one call, or in halves if they do not fit.
func (j Judge) hear(ctx context.Context, candidates []compose.Candidate) ([]schema.Ruling, error) {
	if len(candidates) <= largestBatch {
		code, err := j.codeAround(ctx, candidates)
		if err != nil {
			return nil, err
		}
		prompt := compose.Adjudication(j.Dossier, candidates, j.known, code)
		if len(candidates) == 1 || prompt.Size() <= j.Model.PromptBytes() {
			reply, err := j.ask(ctx, prompt, candidates)
			if len(candidates) == 1 || !errors.Is(err, llm.ErrTooLarge) {
				return reply.Rulings, err
			}
		}
	}
	var rulings [2][]schema.Ruling
	var errs [2]error
	var both sync.WaitGroup
	for i, half := range [][]compose.Candidate{candidates[:len(candidates)/2], candidates[len(candidates)/2:]} {
		both.Go(func() { rulings[i], errs[i] = j.hear(ctx, half) })
	}
	both.Wait()
	return slices.Concat(rulings[:]...), cmp.Or(errs[:]...)
}

func (j Judge) ask(ctx context.Context, prompt work.Prompt, candidates []compose.Candidate) (schema.Rulings, error) {
	var asked []string
	for _, candidate := range candidates {
		asked = append(asked, candidate.ID)
	}
	call := llm.Call{Phase: "adjudicate", Model: j.Model, Prompt: prompt, LookUp: j.LookUp}
	complete := func(reply schema.Rulings) error {
		return schema.AnsweredOnce(asked, reply.Rulings, func(r schema.Ruling) string { return r.ID })
	}
	return llm.Ask(ctx, j.Client, call, complete)
}

// apply records the rulings. ids holds each finding's candidate id, or "".
func apply(findings []schema.Finding, ids []string, rulings []schema.Ruling) []schema.Finding {
	for _, ruling := range rulings {
		f := &findings[slices.Index(ids, ruling.ID)]
		*f = ruled(*f, ruling)
	}
	absorbed := make([]bool, len(findings))
	for _, ruling := range rulings {
		from, into := slices.Index(ids, ruling.ID), slices.Index(ids, ruling.DuplicateOf)
		if ruling.DuplicateOf != "" && into >= 0 && into != from && !absorbed[into] && covers(findings[into], findings[from]) {
			findings[into] = work.Merged(findings[into], findings[from])
			if findings[into].History == schema.Fresh && findings[from].History != schema.Fresh {
				findings[into].ID, findings[into].History = findings[from].ID, findings[from].History
			}
			absorbed[from] = true
		}
	}
	var kept []schema.Finding
	for i, f := range findings {
		if !absorbed[i] {
			kept = append(kept, f)
		}
	}
	return kept
}

func ruled(f schema.Finding, ruling schema.Ruling) schema.Finding {
	vindicated := f.Severity == schema.Critical && ruling.Ruling == schema.Confirmed
	f.Ruling, f.Reason, f.Prose, f.ReturnTo = ruling.Ruling, ruling.Reason, ruling.Prose, ruling.ReturnTo
	f.Criterion = cmp.Or(f.Criterion, ruling.Criterion) // a failed item knows its own
	if ruling.Ruling != schema.Rejected {
		f.Severity = ruling.Severity
	}
	if work.Unsupported(f) && !vindicated {
		f.Severity = schema.Suggestion
	}
	if f.Votes < 2 {
		f.Confidence = ruling.Confidence
	}
	if f.Fix = cmp.Or(ruling.Fix, f.Fix); ruling.BadPatch {
		f.Replacement, f.Applies = "", false
	}
	return f
}

// covers reports whether dropping the duplicate in favour of the original leaves the verdict as strict.
func covers(original, duplicate schema.Finding) bool {
	if original.Ruling != schema.Confirmed || duplicate.Ruling == schema.Rejected {
		return original.Ruling == schema.Confirmed && len(duplicate.Items) == 0
	}
	sameStanding := original.Prose == duplicate.Prose && original.Criterion == duplicate.Criterion
	sameRule := original.Kind == duplicate.Kind && original.OnChangedLine == duplicate.OnChangedLine || !hasOwnRule(original) && !hasOwnRule(duplicate)
	alwaysBlocks := original.Severity == schema.Critical && original.Prose == schema.NotProse && original.Kind != schema.UnmetCriterion
	return alwaysBlocks || sameStanding && sameRule && original.Severity.AtLeast(duplicate.Severity)
}

// hasOwnRule reports whether a finding can block below the threshold.
func hasOwnRule(f schema.Finding) bool {
	return f.Kind == schema.UntrueLine || f.Kind == schema.UnmetCriterion
}
