package scope

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gh-review/phases/internal/git"
	"gh-review/schema"
)

// describedCommits is how many commit messages stand in for a description.
const describedCommits = 10

func (r resolver) local(ctx context.Context, subject schema.Subject) Pinned {
	subject.Repo = filepath.Base(cmp.Or(r.repo.Root, r.repo.CommonDir))
	return Pinned{Subject: subject, Repo: r.repo, place: r.localPlace(ctx)}
}

func (r resolver) workInProgress(ctx context.Context, mode schema.Mode, tree func(context.Context) (string, error)) (Pinned, error) {
	base, err := r.repo.Commit(ctx, "HEAD")
	if base == "" && err == nil {
		base, err = r.repo.EmptyTree(ctx)
	}
	if err != nil {
		return Pinned{}, err
	}
	head, err := tree(ctx)
	if err != nil {
		return Pinned{}, err
	}
	branch, err := r.repo.Branch(ctx)
	return r.local(ctx, schema.Subject{Mode: mode, Name: cmp.Or(branch, "HEAD"), Head: head, Base: base, MergeBase: base}), err
}

func (r resolver) commit(ctx context.Context) (Pinned, error) {
	named, err := r.mustResolve(ctx, r.Commit, localBranches, remoteBranches)
	if err != nil {
		return Pinned{}, err
	}
	head := named.commit
	base, err := r.repo.FirstParent(ctx, head)
	if err != nil {
		return Pinned{}, err
	}
	if base == "" {
		base, err = r.repo.EmptyTree(ctx)
	} else {
		err = r.deepen(ctx, head, func() (bool, error) {
			parent, err := r.repo.Commit(ctx, base)
			return parent != "", err
		})
	}
	if err != nil {
		return Pinned{}, err
	}
	return r.described(ctx, schema.Subject{Mode: schema.CommitMode, Name: head[:7], Head: head, Base: base, MergeBase: base}, 1)
}

// branch pins the target branch, or the current one, against its merge base with another.
func (r resolver) branch(ctx context.Context, mode schema.Mode) (Pinned, error) {
	subject := schema.Subject{Mode: mode}
	var err error
	if subject.Head, err = r.branchHead(ctx); err != nil {
		return Pinned{}, err
	}
	if subject.Name, err = r.branchName(ctx); err != nil {
		return Pinned{}, err
	}
	subject.Name = cmp.Or(subject.Name, subject.Head[:7])
	base, err := r.base(ctx)
	if err != nil {
		return Pinned{}, err
	}
	subject.Base = base.commit
	if err := r.deepen(ctx, subject.Head, findMergeBase(ctx, r.repo, &subject)); err != nil {
		return Pinned{}, err
	}
	if subject.MergeBase == "" {
		return Pinned{}, fmt.Errorf("%s and %s have no history in common: name another base with --base", subject.Name, base.short())
	}
	return r.described(ctx, subject, describedCommits, "^"+subject.MergeBase)
}

func findMergeBase(ctx context.Context, repo *git.Repo, subject *schema.Subject) func() (bool, error) {
	return func() (found bool, err error) {
		subject.MergeBase, err = repo.MergeBase(ctx, subject.Head, subject.Base)
		return subject.MergeBase != "", err
	}
}

// deepen fetches history into a shallow clone until there is enough.
func (r resolver) deepen(ctx context.Context, head string, enough func() (bool, error)) error {
	if done, err := enough(); done || err != nil || !r.repo.Shallow() {
		return err
	}
	r.report.Step("Fetching more history into the shallow clone")
	from := git.Source{Remote: cmp.Or(append(r.remotes(), "origin")...), Refspecs: []string{"HEAD"}}
	// A head that was never pushed cannot be asked for, but its ancestors can.
	if err := r.repo.Deepen(ctx, git.Source{Remote: from.Remote, Refspecs: []string{"HEAD", head}}, enough); err == nil {
		return nil
	}
	if err := r.repo.Deepen(ctx, from, enough); err != nil {
		return fmt.Errorf("this shallow clone lacks the base, and fetching it failed: run `git fetch --unshallow` (%w)", err)
	}
	return nil
}

// described lets commit messages say what the author meant.
func (r resolver) described(ctx context.Context, subject schema.Subject, limit int, excluded ...string) (Pinned, error) {
	messages, err := r.repo.Messages(ctx, limit, append(excluded, subject.Head)...)
	pinned := r.local(ctx, subject)
	slices.Reverse(messages)
	var paragraphs []string
	for i, message := range messages {
		if i == 0 {
			pinned.Title = message.Subject
		} else {
			paragraphs = append(paragraphs, message.Subject)
		}
		if message.Body != "" {
			paragraphs = append(paragraphs, message.Body)
		}
	}
	pinned.Description = strings.Join(paragraphs, "\n\n")
	return pinned, err
}
