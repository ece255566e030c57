package scope

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Where git keeps each kind of name.
const (
	localBranches  = "refs/heads/"
	remoteBranches = "refs/remotes/"
	tags           = "refs/tags/"
)

// ref is a full name with its commit. The zero value is a name that does not exist.
type ref struct {
	name, commit string
}

func (r ref) short() string {
	return strings.TrimPrefix(strings.TrimPrefix(r.name, localBranches), remoteBranches)
}

// existing returns those of the names that lead to a commit, in order.
func (r resolver) existing(ctx context.Context, names ...string) ([]ref, error) {
	commits, err := r.repo.Commits(ctx, names)
	var refs []ref
	for i, commit := range commits {
		if commit != "" {
			refs = append(refs, ref{names[i], commit})
		}
	}
	return refs, err
}

// resolve reads a revision as git does, except that a branch wins over a tag of the same name.
// The namespaces say which branches, in order.
func (r resolver) resolve(ctx context.Context, revision string, namespaces ...string) (ref, error) {
	end := strings.IndexAny(revision+"^", "~^")
	name, suffix := revision[:end], revision[end:]
	var names []string
	if name != "HEAD" && !objectID.MatchString(name) && !strings.Contains(name, "@{") {
		for _, namespace := range slices.Concat(namespaces, []string{tags}) {
			names = append(names, namespace+name)
		}
	}
	meanings, err := r.existing(ctx, names...)
	if err != nil {
		return ref{}, err
	}
	if len(meanings) > 0 {
		r.warnOfOtherMeanings(name, meanings)
		if suffix == "" {
			return meanings[0], nil
		}
		revision = meanings[0].commit + suffix
	}
	commit, err := r.repo.Commit(ctx, revision)
	return ref{revision, commit}, err
}

func (r resolver) warnOfOtherMeanings(name string, meanings []ref) {
	chosen := meanings[0]
	for _, other := range meanings[1:] {
		if other.commit != chosen.commit {
			r.report.Warn(fmt.Sprintf("%q is ambiguous, and is taken as %s. For the other, write %s.", name, chosen.name, other.name))
		}
	}
}

func (r resolver) mustResolve(ctx context.Context, revision string, namespaces ...string) (ref, error) {
	found, err := r.resolve(ctx, revision, namespaces...)
	if found.commit == "" && err == nil {
		err = fmt.Errorf("%q names no commit in this repository: check the spelling, or fetch it first", revision)
	}
	return found, err
}

func (r resolver) branchHead(ctx context.Context) (string, error) {
	if r.Target.Branch == "" {
		head, err := r.repo.Commit(ctx, "HEAD")
		if head == "" && err == nil {
			err = errors.New("this branch has no commits yet: review your work with --staged or --uncommitted")
		}
		return head, err
	}
	namespaces := []string{localBranches, remoteBranches}
	// A branch that was never checked out is known only by a remote's copy of it.
	if local, _ := r.repo.Commit(ctx, localBranches+r.Target.Branch); local == "" {
		for _, remote := range r.remotes() {
			namespaces = append(namespaces, remoteBranches+remote+"/")
		}
	}
	head, err := r.resolve(ctx, r.Target.Branch, namespaces...)
	if head.commit == "" && err == nil {
		err = fmt.Errorf("%q is neither a branch here nor one with an open pull request: see `git branch --all` and `gh pr list`", r.Target.Branch)
	}
	return head.commit, err
}

// base is the branch that --base names, or else the default branch.
func (r resolver) base(ctx context.Context) (ref, error) {
	if r.Base == "" {
		return r.defaultBranch(ctx)
	}
	// A local branch called origin/main is a slip, and may hold the change itself.
	base, err := r.mustResolve(ctx, r.Base, remoteBranches, localBranches)
	if err == nil {
		r.warnIfBehind(ctx, base)
	}
	return base, err
}

func (r resolver) warnIfBehind(ctx context.Context, base ref) {
	branch, isLocal := strings.CutPrefix(base.name, localBranches)
	if !isLocal {
		return
	}
	names := []string{r.upstreamOf(branch).ref()}
	for _, remote := range r.remotes() {
		names = append(names, remoteBranch{remote, branch}.ref())
	}
	copies, _ := r.existing(ctx, names...) // only a warning depends on it
	for _, ahead := range copies {
		if !r.repo.IsAncestor(ctx, ahead.commit, base.commit) {
			r.report.Warn(fmt.Sprintf("%s is behind %[2]s, so work that has landed there may be reviewed too. Use --base %[2]s.", branch, ahead.short()))
			return
		}
	}
}

func (r resolver) defaultBranch(ctx context.Context) (ref, error) {
	usual := []string{cmp.Or(r.repo.Config("init.defaultbranch"), "main"), "main", "master", "trunk"}
	var names []string
	for _, remote := range r.remotes() {
		for _, branch := range append([]string{"HEAD"}, usual...) {
			names = append(names, remoteBranch{remote, branch}.ref())
		}
	}
	for _, branch := range usual {
		names = append(names, localBranches+branch)
	}
	found, err := r.existing(ctx, names...)
	if len(found) == 0 {
		return ref{}, cmp.Or(err, errors.New("cannot tell which branch is the default: name it with --base"))
	}
	return found[0], nil
}
