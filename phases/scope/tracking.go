package scope

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// remoteBranch is a branch of a remote, which may be given by its name or its URL.
type remoteBranch struct {
	remote, name string
}

// ref is where the clone keeps its copy of the branch.
func (b remoteBranch) ref() string { return remoteBranches + b.remote + "/" + b.name }

// upstreamOf returns the remote branch that a local one tracks, or the zero value.
func (r resolver) upstreamOf(branch string) remoteBranch {
	remote := r.repo.Config("branch." + branch + ".remote")
	name, isBranch := strings.CutPrefix(r.repo.Config("branch."+branch+".merge"), localBranches)
	if !isBranch || remote == "" || remote == "." {
		return remoteBranch{}
	}
	return remoteBranch{remote, name}
}

// publishedAs lists the remote branches whose pull request would be a local branch's, the likeliest first.
func (r resolver) publishedAs(ctx context.Context, branch string) []remoteBranch {
	setting := "branch." + branch
	remote := cmp.Or(r.repo.Config(setting+".pushremote"), r.repo.Config("remote.pushdefault"), r.repo.Config(setting+".remote"))
	namesake, upstream := remoteBranch{remote, branch}, r.upstreamOf(branch)
	switch {
	case upstream.name == "" || upstream == namesake:
		return []remoteBranch{namesake}
	case slices.Contains([]string{"upstream", "tracking"}, r.repo.Config("push.default")):
		return []remoteBranch{upstream, namesake}
	case r.isCopyOf(ctx, branch, upstream):
		return []remoteBranch{namesake, upstream}
	}
	return []remoteBranch{namesake}
}

// isCopyOf tells a branch that was checked out under another name from new work that only started there.
func (r resolver) isCopyOf(ctx context.Context, branch string, upstream remoteBranch) bool {
	trunk, _ := r.defaultBranch(ctx) // without one, nothing is ruled out
	return r.repo.IsAncestor(ctx, localBranches+branch, upstream.ref()) && !r.repo.IsAncestor(ctx, upstream.ref(), trunk.commit)
}

// ownerOf returns the owner of a remote on GitHub, or "".
func (r resolver) ownerOf(remote string) string {
	if found, ok := gitHubRepository(cmp.Or(r.repo.Config("remote."+remote+".url"), remote)); ok {
		return found.Owner
	}
	return ""
}
