package phases

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"gh-review/phases/internal/compose"
	"gh-review/phases/internal/render"
	"gh-review/phases/internal/store"
	"gh-review/phases/ledger"
	"gh-review/schema"
)

// openStore reads the target's journal. A run that may write takes the lock first.
func (r *run) openStore(ctx context.Context) (err error) {
	if !r.DryRun && !r.NoModel {
		unlock, err := r.store.Lock(ctx, func() { r.console.Step("Waiting for another run on this target") })
		if err != nil {
			return err
		}
		r.unlock = unlock
	}
	r.journal, err = readJournal(r.store, r.console)
	return err
}

func (r *run) record(event schema.Event) error {
	event.Subject = r.pinned.Subject
	event, err := r.store.Append(event)
	if err == nil {
		r.journal = append(r.journal, event)
	}
	return err
}

// owners says which chunk each file has belonged to.
func (r *run) owners() map[string]string {
	owners := map[string]string{}
	for _, event := range r.journal {
		if event.Started != nil && r.continues(event.Subject) {
			for _, chunk := range event.Started.Chunks {
				for _, path := range chunk.Files {
					owners[path] = chunk.ID
				}
			}
		}
	}
	return owners
}

// continues reports whether a stored subject is this same change. Work in progress is a new one after each commit.
func (r *run) continues(stored schema.Subject) bool {
	return !r.inProgress() || stored.Base == r.pinned.Subject.Base
}

// fingerprint is a hash of all that the findings depend on, apart from earlier reviews.
func (r *run) fingerprint() string {
	d := r.dossier
	parts := []string{
		compose.Version(), r.roles.Adjudicator.String(), string(r.Threshold), d.Change.Title, d.Change.Description,
		fmt.Sprint(d.Request.Departures, r.sightings, r.gaps, r.Scope.Paths),
	}
	for _, call := range r.calls() {
		parts = append(parts, call.Key())
	}
	return schema.Hash(parts...)
}

// sameQuestion reports whether a stored review was made of this head from these inputs.
func (r *run) sameQuestion(record schema.Record) bool {
	then, now := record.Review.Subject, r.pinned.Subject
	// Posting needs no model, so it does not depend on which one is set.
	sameInputs := record.Inputs == r.inputs || r.noModel != nil && (r.Post || r.Pending)
	return then.Head == now.Head && then.MergeBase == now.MergeBase && sameInputs && !r.Fresh
}

// whole reports whether asking the same question again could add nothing to a review.
func whole(review schema.Review) bool {
	return review.Status == schema.Complete && !slices.ContainsFunc(review.Coverage.Gaps, func(gap schema.Gap) bool { return gap.Step != "" })
}

// replayable returns the stored review if it answers this run.
func (r *run) replayable() (schema.Review, bool) {
	record, found := r.journal.Latest()
	_, interrupted := r.journal.Interrupted()
	if !found || r.DryRun || r.NoModel || !r.sameQuestion(record) || !whole(record.Review) || interrupted {
		return schema.Review{}, false
	}
	if !r.offshoot {
		r.console.Info("This revision was reviewed already. Use --fresh to ask the models again.")
	}
	r.inputs, r.basis = record.Inputs, record.Basis
	r.client.UseCache(r.replies, true)
	record.Review.Artifacts = r.store.Dir
	return record.Review, true
}

// begin marks the start of model calls, so that a full disk is found before anything is paid for.
func (r *run) begin() error {
	reuse := !r.Fresh
	if subject, interrupted := r.journal.Interrupted(); reuse && interrupted && subject.Head == r.pinned.Subject.Head && !r.offshoot {
		var err error
		if reuse, err = r.console.Confirm("Resume the interrupted review of this revision?", true); err != nil {
			return err
		}
	}
	r.client.UseCache(r.replies, reuse)
	return r.record(schema.Event{Started: &schema.Start{Chunks: r.dossier.Chunks}})
}

// keep stores a review, unless it is the stored one, and brings the derived files up to date.
func (r *run) keep(ctx context.Context, review schema.Review) error {
	latest, found := r.journal.Latest()
	if _, underWay := r.journal.Interrupted(); !found || underWay || r.invalidated() || !sameReview(latest.Review, review) {
		previous := &latest
		if !found || !r.continues(latest.Review.Subject) {
			previous = nil
		}
		tasks, err := ledger.Tasks(ctx, r.pinned.Repo, previous, review)
		if err != nil {
			return err
		}
		if err := r.record(schema.Event{Reviewed: &schema.Record{Review: review, Inputs: r.inputs, Basis: r.basis, Tasks: tasks}}); err != nil {
			return err
		}
		if err := r.remember(ctx, review); err != nil {
			return err
		}
	}
	return r.derive()
}

// sameReview overlooks what a run cost and where its store lies.
func sameReview(a, b schema.Review) bool {
	a.Usage, a.Artifacts = b.Usage, b.Artifacts
	return sameJSON(a, b)
}

// sameJSON compares values as they are stored, where an empty list and none are the same.
func sameJSON(a, b any) bool {
	first, _ := schema.Marshal(a)
	second, _ := schema.Marshal(b)
	return string(first) == string(second)
}

// invalidated reports whether a run has gone stale since the last stored review.
func (r *run) invalidated() bool {
	for _, event := range slices.Backward(r.journal) {
		if event.Reviewed != nil || event.Invalidated != nil {
			return event.Invalidated != nil
		}
	}
	return false
}

func (r *run) derive() error {
	files, err := ledger.Files(r.journal)
	if err != nil {
		return err
	}
	for _, event := range slices.Backward(r.journal) {
		if event.Reviewed != nil {
			files[store.ReportName(event.Subject, event.Time.Local())] = []byte(render.Markdown(event.Reviewed.Review))
			break
		}
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := r.store.Write(name, files[name]); err != nil {
			return err
		}
	}
	return nil
}

// empty ends a run with nothing to review. If there once was something, the journal must learn that it is gone.
func (r *run) empty(ctx context.Context) (Outcome, error) {
	result := r.nothingToReview()
	if _, reviewed := r.journal.Latest(); !reviewed || r.DryRun || r.NoModel || len(result.Files) > 0 {
		return Outcome{Review: result}, nil
	}
	result.Findings = nil
	return Outcome{Review: result}, r.keep(ctx, result)
}

// report saves a result that asked no model. It stays out of the journal, where it would hide a verdict.
func (r *run) report(result schema.Review) (Outcome, error) {
	outcome := Outcome{Review: result}
	if !r.NoModel {
		outcome.NeedsKey = r.noModel
	}
	if _, reviewed := r.journal.Latest(); reviewed {
		return outcome, r.store.Write("mechanical.md", []byte(render.Markdown(result)))
	}
	return outcome, r.store.Write(store.ReportName(result.Subject, time.Now()), []byte(render.Markdown(result)))
}
