package schema

import "github.com/invopop/jsonschema"

// Mode is the way in which the reviewed change was chosen.
type Mode string

const (
	PullRequestMode Mode = "pr"
	BranchMode      Mode = "branch"
	BaseMode        Mode = "base"
	CommitMode      Mode = "commit"
	StagedMode      Mode = "staged"
	UncommittedMode Mode = "uncommitted"
)

func (Mode) JSONSchema() *jsonschema.Schema {
	return enum(PullRequestMode, BranchMode, BaseMode, CommitMode, StagedMode, UncommittedMode)
}

// Subject is the exact revision that a verdict belongs to.
type Subject struct {
	Mode      Mode   `json:"mode"`
	Host      string `json:"host" jsonschema_description:"Empty for a local scope."`
	Repo      string `json:"repo" jsonschema_description:"OWNER/REPO, or the folder's name for a local scope."`
	Number    int    `json:"number" jsonschema_description:"The pull request's number, or 0."`
	Name      string `json:"name" jsonschema_description:"What a person calls it: a number, a branch or a short commit id."`
	Head      string `json:"head" jsonschema_description:"A commit id, or a tree id for staged and uncommitted work."`
	Base      string `json:"base" jsonschema_description:"The tip of the base branch."`
	MergeBase string `json:"merge_base" jsonschema_description:"What the head is compared with."`
}

// InProgress reports whether the subject is work that is not committed, so that its head is a tree.
func (s Subject) InProgress() bool { return s.Mode == StagedMode || s.Mode == UncommittedMode }

// Label names the subject for a person: #12, or a branch or commit.
func (s Subject) Label() string {
	if s.Mode == PullRequestMode {
		return "#" + s.Name
	}
	return s.Name
}
