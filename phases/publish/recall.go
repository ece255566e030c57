package publish

import (
	"cmp"
	"context"
	"slices"

	"gh-review/phases/internal/github"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Recall reads our newest submitted review and our threads. With an error it still returns what it could read.
func Recall(ctx context.Context, client *github.Client, pr work.PullRequest, source string) (work.Posted, error) {
	past, err := look(ctx, client, pr.Repository, pr.Number)
	var r work.Posted
	var earlierErr, actionsErr, decisionsErr, appealsErr error
	r.Earlier, earlierErr = past.earlier()
	r.ByActions, actionsErr = past.byActions()
	r.Decisions, r.Warnings, decisionsErr = past.decisions(ctx, pr.Number)
	r.Appeals, appealsErr = past.appeals(ctx)
	for i := range r.Decisions {
		r.Decisions[i].Source = source
	}
	for _, t := range past.usable() {
		isAbout := func(decision schema.Memory) bool { return decision.Finding.ID == t.marker.ID }
		if !t.Resolved && t.marker.Closed == "" && !slices.ContainsFunc(r.Decisions, isAbout) {
			r.Undecided = append(r.Undecided, t.marker.ID)
		}
	}
	return r, cmp.Or(err, earlierErr, actionsErr, decisionsErr, appealsErr)
}

// earlier is what stood in the viewer's newest review, and what the viewer's threads call fixed.
func (h history) earlier() (earlier work.Earlier, err error) {
	if newest, ok := h.newest(); ok {
		earlier = work.Earlier{Head: clip(newest.marker.Head, maxName), Thorough: newest.marker.Thorough}
		earlier.Standing, err = newest.toRecheck()
	}
	for _, t := range own(h.threads) {
		if t.marker.Closed == "" {
			continue
		}
		f, damage := t.finding()
		err = cmp.Or(err, damage)
		if damage == nil && !t.marker.Dropped && !lists(slices.Concat(earlier.Standing, earlier.Closed), t.marker.ID) {
			earlier.Closed = append(earlier.Closed, f)
		}
	}
	return earlier, err
}

// byActions is what stood in our newest review, if Actions posted it for someone else to read.
func (h history) byActions() (work.Earlier, error) {
	ours := slices.DeleteFunc(slices.Clone(h.marked), func(p posted) bool { return !isOurs(p.Message) })
	if len(ours) == 0 || ours[len(ours)-1].Mine {
		return work.Earlier{}, nil
	}
	newest := ours[len(ours)-1]
	findings, err := newest.toRecheck()
	return work.Earlier{Head: clip(newest.marker.Head, maxName), Standing: findings}, err
}

// toRecheck strips the rulings from a review by Actions, since any workflow could have written them.
// A run on Actions keeps those of its blockers, which can only make it stricter.
func (p posted) toRecheck() ([]schema.Finding, error) {
	findings, err := p.findings()
	for i, f := range findings {
		onlyStricter := p.Mine && f.Blocking && (f.Prose == schema.NotProse || f.Prose == schema.ActedOn)
		if p.Author.IsActions() && !onlyStricter {
			findings[i].Ruling, findings[i].Prose = schema.Unchecked, schema.NotProse
		}
	}
	return findings, err
}
