package render

import (
	"fmt"
	"slices"
	"strings"

	"gh-review/phases/internal/english"
	"gh-review/schema"
)

func (r report) overview() []block {
	changes := each(r.Overview.Changes, func(c schema.ChangeNote) line { return join(": ", prose(c.Category), prose(c.Text)) })
	return collapse("What the change does", present(prose(r.Overview.Summary), labelled("Risk", prose(r.Overview.Risk))), list(changes))
}

// runDetails is the one part that uses our own vocabulary.
func (r report) runDetails() []block {
	if r.Status == schema.Planned {
		return collapse("Run details", r.facts())
	}
	rejected := each(only(r.Findings, func(f schema.Finding) bool { return !f.Stands() }), func(f schema.Finding) line {
		return join(" ", place(f), r.id(f), prose(f.Claim), labelled("Rejected", prose(f.Reason)))
	})
	withdrawn := each(only(r.Reports, func(w schema.Report) bool { return w.End == schema.EndWithdrawn }), func(w schema.Report) line {
		return join(" ", name(w.Path), prose(w.Claim), labelled("Withdrawn", prose(w.Reason)))
	})
	checklist := header("Item", "Result", "Claim", "Evidence")
	for _, item := range r.Checklist {
		checklist = append(checklist, []line{prose(item.ID), plain(words(item.Result)), prose(item.Claim), prose(item.Evidence)})
	}
	gates := each(r.Gates, func(g schema.GateResult) line {
		return join(" · ", labelled(words(g.Gate), prose(g.Decision)), prose(g.Reason))
	})
	lookUps := each(r.Run.LookUps, func(l schema.LookUp) line { return join(": ", prose(l.Call), name(l.Need)) })
	return slices.Concat(
		collapse("Rejected findings", list(append(rejected, withdrawn...))),
		collapse("Checklist", checklist),
		collapse("Removed code", r.premises()),
		collapse("Gates", list(gates)),
		collapse("Looked up", list(lookUps)),
		collapse("Files", r.fileTable()),
		collapse("Run details", r.facts()),
	)
}

func (r report) facts() list {
	run := r.Run
	var score, family, used line
	if r.Status == schema.Complete {
		score = plain(fmt.Sprintf("%d/100", r.Confidence.Score))
	}
	if run.Models.OneFamily {
		family = plain("Only one model family reviews here; a second would catch different defects.")
	}
	if r.Usage.Calls > 0 {
		used = usage(r.Usage)
	}
	failed := only(each(r.Coverage.Gaps, func(gap schema.Gap) string { return gap.Step }), func(step string) bool { return step != "" })
	facts := present(
		labelled("Verdict", join(": ", plain(words(r.Verdict)), prose(r.Reason))),
		labelled("Confidence", score),
		labelled("Title", prose(r.Title)),
		labelled("Head", name(r.Subject.Head)),
		labelled("Merge base", name(r.Subject.MergeBase)),
		labelled("Depth", plain(words(run.Depth))),
		labelled("Threshold", plain(words(run.Threshold))),
		labelled("Scope", join(", ", each(run.Scope, name)...)),
		labelled("Focus", join("; ", each(run.Focus, prose)...)),
		labelled("Exceptions", join("; ", each(run.Exceptions, prose)...)),
		labelled("Tickets", join("; ", r.tickets()...)),
		labelled("Chunks", join("; ", r.chunks()...)),
		labelled("Reviewers", join(", ", each(run.Reviewers, prose)...)),
		labelled("Models", join(", ", each(distinct([]string{run.Models.First, run.Models.Second}), name)...)),
		labelled("Adjudicator", name(run.Models.Adjudicator)),
		labelled("Failed", join(", ", each(distinct(failed), prose)...)),
		labelled("Rules", join("; ", r.rules()...)),
		labelled("Used", used),
		family,
	)
	return list(slices.Concat(facts, r.settings(), each(run.Notes, prose)))
}

// settings says where the configuration came from and what the code is built with.
func (r report) settings() []line {
	versions := each(r.Run.Versions, func(v schema.Versions) line {
		return join(": ", name(v.Manifest), prose(strings.Join(v.Declares, ", ")))
	})
	return present(
		labelled("Config", name(r.Run.Config)),
		labelled("Stack", join(", ", each(r.Run.Stack, prose)...)),
		labelled("Versions", join("; ", versions...)),
	)
}

func (r report) rules() []line {
	return each(r.Run.Rules, func(rule schema.Rule) line {
		about := english.Count(len(rule.Files), "file")
		// A knowledge base is private, and a report may be shown in public.
		if len(rule.Cut) > 0 && rule.Kind == schema.WorkspaceRule {
			about += ", cut for length: " + english.Count(len(rule.Cut), "section")
		} else if len(rule.Cut) > 0 {
			about += ", cut for length: " + english.Enumerate(rule.Cut)
		}
		return join(" ", name(rule.Source), prose("("+about+")"))
	})
}

func usage(u schema.Usage) line {
	tokens := rounded(u.InputTokens) + " tokens in"
	if u.CachedTokens > 0 {
		tokens += " (" + rounded(u.CachedTokens) + " cached)"
	}
	return plain(fmt.Sprintf("%s · %s, %s out · %s", english.Count(u.Calls, "call"), tokens, rounded(u.OutputTokens), dollars(u.CostUSD)))
}
