package phases

import (
	"context"
	"slices"
	"sync"

	"gh-review/phases/gather"
	"gh-review/phases/internal/brain"
	"gh-review/phases/internal/work"
	"gh-review/phases/publish"
	"gh-review/phases/refine"
	"gh-review/schema"
)

// onGitHub is what the pull request holds besides its code.
type onGitHub struct {
	recalled      publish.Recollection
	recallErr     error
	discussion    work.Discussion
	discussionErr error
}

// readGitHub never fails the run: what it could not read becomes a gap.
func (r *run) readGitHub(ctx context.Context) {
	pr := r.pinned.PullRequest
	if pr == nil || r.posted != nil {
		return
	}
	r.posted = new(onGitHub)
	var both sync.WaitGroup
	both.Go(func() { r.posted.recalled, r.posted.recallErr = publish.Recall(ctx, r.pinned.GitHub, *pr) })
	both.Go(func() { r.posted.discussion, r.posted.discussionErr = gather.Discussion(ctx, r.pinned.GitHub, *pr) })
	both.Wait()
}

// takeHistory adds to the dossier what earlier reviews, and people, have said.
func (r *run) takeHistory(ctx context.Context) error {
	if r.blind {
		return nil
	}
	earlier, retry := r.storedEarlier()
	if posted := r.posted; posted != nil {
		// A second attempt at one review does not re-check the first attempt's own findings.
		if !retry || posted.recalled.Earlier.Head != r.pinned.Subject.Head {
			earlier = withPosted(earlier, posted.recalled.Earlier, r.journal)
		}
		if r.dossier.Discussion = posted.discussion; posted.discussionErr != nil {
			r.notes = union(r.notes, []string{"The pull request's discussion is unavailable: " + posted.discussionErr.Error()})
		}
		if posted.recallErr != nil {
			r.gaps = append(r.gaps, schema.Failure(schema.PreviousUnread, "Reading the previous review", posted.recallErr))
		}
	}
	files, err := r.head.Files(ctx, r.dossier.Change, refine.PathsOf(earlier.Standing))
	if err != nil {
		return err
	}
	earlier.Standing = refine.Relocate(r.dossier, files, earlier.Standing)
	r.dossier.Earlier = earlier
	return r.takeMemory(ctx)
}

// storedEarlier returns the last complete review. If the last review is an
// attempt at this very one, it returns what that attempt built on.
func (r *run) storedEarlier() (earlier work.Earlier, retry bool) {
	records := r.journal.Records()
	r.basis = len(records)
	if retry = r.basis > 0 && r.sameQuestion(records[r.basis-1]) && !whole(records[r.basis-1].Review); retry {
		r.basis = min(r.basis, records[r.basis-1].Basis)
	}
	for r.basis > 0 && records[r.basis-1].Review.Status != schema.Complete {
		r.basis--
	}
	if r.basis == 0 || !r.continues(records[r.basis-1].Review.Subject) {
		return earlier, retry
	}
	last := records[r.basis-1].Review
	earlier = work.Earlier{Head: last.Subject.Head, Thorough: !last.Run.Quick && len(last.Run.Scope) == 0}
	earlier.Standing = slices.DeleteFunc(slices.Clone(last.Findings), func(f schema.Finding) bool { return !f.Stands() })
	for _, record := range slices.Backward(records[:r.basis]) {
		earlier.Closed = appendUnknown(earlier.Closed, record.Review.Fixed, earlier.Standing)
	}
	return earlier, retry
}

// withPosted adds what was posted from another machine. The store knows better what became of its own findings.
func withPosted(earlier, posted work.Earlier, journal work.Journal) work.Earlier {
	if earlier.Head == "" {
		return posted
	}
	postedHere := slices.ContainsFunc(journal.Records(), func(record schema.Record) bool { return record.Review.Subject.Head == posted.Head })
	var settled []schema.Finding
	for _, record := range journal.Records() {
		if postedHere {
			settled = append(settled, record.Review.Findings...)
		}
	}
	earlier.Standing = appendUnknown(earlier.Standing, posted.Standing, settled)
	earlier.Closed = appendUnknown(nil, slices.Concat(earlier.Closed, posted.Closed), earlier.Standing)
	return earlier
}

// appendUnknown adds those of more whose ids are in neither of the other lists.
func appendUnknown(list, more, excluded []schema.Finding) []schema.Finding {
	for _, f := range more {
		same := func(other schema.Finding) bool { return other.ID == f.ID }
		if !slices.ContainsFunc(list, same) && !slices.ContainsFunc(excluded, same) {
			list = append(list, f)
		}
	}
	return list
}

// takeMemory recalls what other targets found in these files, and all that a person dropped.
func (r *run) takeMemory(ctx context.Context) (err error) {
	if r.memories, err = r.memoryOf.Memories(); err != nil {
		return err
	}
	r.dossier.Memories = slices.DeleteFunc(slices.Clone(r.memories), func(m schema.Memory) bool {
		return m.Source == r.pinned.Subject.Label() && m.Fate != schema.WasDropped
	})
	if r.useBrain && r.mayAskModels() {
		var paths []string
		for _, file := range r.dossier.Reviewed() {
			paths = append(paths, file.Path)
		}
		if r.dossier.Recollections, err = brain.Recall(ctx, r.pinned.Repo.Root, paths); err != nil {
			r.console.Warn(err.Error())
		}
	}
	return nil
}

// remember adds a new review's confirmed findings to the repository's memory.
func (r *run) remember(ctx context.Context, review schema.Review) error {
	if r.offshoot {
		return nil
	}
	if r.useBrain && review.Status == schema.Complete {
		if err := brain.Remember(ctx, r.pinned.Repo.Root, review); err != nil {
			r.console.Warn(err.Error())
		}
	}
	return r.memorise(schema.WasConfirmed, slices.DeleteFunc(slices.Clone(review.Findings), func(f schema.Finding) bool {
		return f.Ruling != schema.Confirmed || !f.Serious() || f.Mechanical()
	}))
}

// memorise records the fate of each finding once.
func (r *run) memorise(fate schema.MemoryFate, findings []schema.Finding) error {
	for _, f := range findings {
		memory := schema.Memory{Source: r.pinned.Subject.Label(), Fate: fate, Finding: f}
		if fate == schema.WasDropped {
			memory.Reason = f.Reason
		}
		if slices.ContainsFunc(r.memories, func(m schema.Memory) bool { return m.Source == memory.Source && m.Fate == fate && m.Finding.ID == f.ID }) {
			continue
		}
		if err := r.memoryOf.Remember(memory); err != nil {
			return err
		}
		r.memories = append(r.memories, memory)
	}
	return nil
}
