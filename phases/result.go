package phases

import (
	"errors"
	"slices"

	"gh-review/phases/adjudicate"
	"gh-review/phases/checklist"
	"gh-review/phases/gate"
	"gh-review/phases/internal/english"
	"gh-review/phases/internal/llm"
	"gh-review/phases/review"
	"gh-review/phases/verdict"
	"gh-review/schema"
)

// draft is the review as far as it has got, without a verdict.
func (r *run) draft() schema.Review {
	d := r.dossier
	draft := schema.Review{
		Version: schema.ReviewVersion, Subject: d.Change.Subject, Title: d.Change.Title,
		Overview: schema.Overview{Summary: r.brief.Summary, Risk: r.brief.Risk, Changes: r.brief.Changes},
		Tickets:  d.Request.PublicTickets(), Departures: d.Request.Departures,
		Files: r.fileEntries(), Chunks: d.Chunks, Trace: d.Trace.Symbols, Premises: d.Trace.PublicPremises(), Criteria: d.Request.Criteria, Checklist: r.items, Findings: r.findings,
		PreviousHead: d.Earlier.Head, Fixed: r.fixed,
		Coverage: schema.Coverage{Gaps: slices.Clone(r.gaps)}, Usage: r.client.Usage(), Artifacts: r.store.Dir,
		Run: schema.Run{Threshold: r.Threshold, Quick: r.Quick, Scope: r.Scope.Paths, Focus: d.Focus, Exceptions: d.Exceptions, Notes: r.notes},
	}
	r.describeRules(&draft.Run)
	switch {
	case r.NoModel:
	case r.noModel == nil:
		draft.Run.Models = r.roles.Describe()
	case len(d.Chunks) > 0:
		kind := schema.NoModel
		if errors.Is(r.noModel, llm.ErrKey) {
			kind = schema.KeyMissing
		}
		draft.Coverage.Gaps = append(draft.Coverage.Gaps, schema.Gap{Kind: kind, Detail: r.noModel.Error()})
	}
	return draft
}

func (r *run) fileEntries() []schema.FileEntry {
	chunks, notes := map[string]string{}, map[string]schema.FileNote{}
	for _, chunk := range r.dossier.Chunks {
		for _, path := range chunk.Files {
			chunks[path] = chunk.ID
		}
	}
	for _, note := range r.brief.Files {
		notes[note.Path] = note
	}
	var entries []schema.FileEntry
	for _, file := range r.dossier.Change.Files {
		added, removed := file.Counts()
		entries = append(entries, schema.FileEntry{
			Path: file.Path, Status: file.Status, Class: file.Class.Raise(notes[file.Path].Class), Chunk: chunks[file.Path],
			Skipped: file.Skipped, Added: added, Removed: removed, Summary: notes[file.Path].Summary,
		})
	}
	return entries
}

func (r *run) nothingToReview() schema.Review {
	result := r.withoutModels()
	if result.Reason = verdict.Obstacle(result); result.Reason != "" {
		result.Status = schema.Incomplete
		return result // all that changed is source too large to read
	}
	reason := "every changed file is skipped"
	if len(result.Files) == 0 {
		reason = "the diff is empty"
	} else if !slices.ContainsFunc(result.Files, func(f schema.FileEntry) bool { return f.Skipped != schema.SkipOutOfScope }) {
		reason = "no changed file matches --scope"
	}
	return verdict.Withhold(result, schema.Empty, reason)
}

// withoutModels reports what the mechanical checks found. That is never a verdict.
func (r *run) withoutModels() schema.Review {
	draft := r.draft()
	draft.Checklist, draft.Gates = checklist.Items(r.entries()), gate.InForce(r.journal, draft.Subject)
	draft.Findings = adjudicate.Unheard(draft.Findings, r.Threshold)
	result := verdict.Decide(draft)
	if r.NoModel {
		return verdict.Withhold(result, schema.Mechanical, "")
	}
	return verdict.Withhold(result, schema.Incomplete, verdict.Obstacle(result))
}

// calls lists the calls that are certain to be made.
func (r *run) calls() []llm.Call {
	var calls []llm.Call
	if !r.Quick {
		calls = append(calls, checklist.BriefCall(r.dossier, r.roles.First))
	}
	return slices.Concat(calls, review.Calls(r.dossier, r.panel()), r.checker().Calls(r.entries()))
}

func (r *run) planned() schema.Review {
	result := verdict.Withhold(r.withoutModels(), schema.Planned, "no model was called")
	if r.noModel != nil {
		r.roles = llm.DefaultRoles()
	}
	all := r.calls()
	calls := slices.DeleteFunc(slices.Clone(all), func(call llm.Call) bool { return !r.Fresh && call.StoredIn(r.store) })
	if stored := len(all) - len(calls); stored > 0 {
		result.Run.Notes = append(result.Run.Notes, english.Count(stored, "more call")+" would be answered from the store.")
	}
	if evidence := r.gateEvidence(result); r.wantsGates() {
		calls = append(calls, gate.Call(schema.Planner, evidence, r.roles.Adjudicator), gate.Call(schema.Architect, evidence, r.roles.Adjudicator))
	}
	result.Run.Planned, result.Run.Estimate = llm.Estimate(calls, llm.UsualReplyTokens)
	result.Run.Notes = append(result.Run.Notes, "The checklist and adjudication each add a call if there is anything to check.")
	return result
}
