package work

// Repository names a repository on a GitHub host.
type Repository struct {
	Host, Owner, Name string
}

// FullName is OWNER/REPO.
func (r Repository) FullName() string { return r.Owner + "/" + r.Name }

// PullRequest is what GitHub says about a pull request. Its text is a stranger's.
type PullRequest struct {
	Repository     Repository
	Number         int
	NodeID         string
	URL            string
	Title          string
	Body           string
	Author         string // empty for a deleted account
	Mine           bool   // the viewer wrote it
	Open           bool
	Draft          bool
	Fork           bool
	HeadRepository Repository // zero if it was deleted
	HeadBranch     string
	Head           string
	BaseBranch     string
	// Base is the base branch's tip. For a merged pull request, or a deleted
	// branch, it is the base that GitHub last recorded.
	Base string
}
