package git

import "context"

// WasPushed reports whether a branch of the remote held the commit when it was last fetched or pushed to.
func (r *Repo) WasPushed(ctx context.Context, remote, commit string) bool {
	branch, _ := r.git("for-each-ref", "--count=1", "--contains", commit, "refs/remotes/"+remote).text(ctx)
	return branch != ""
}
