package work

import "time"

// Scope is the user's choice of a change.
type Scope struct {
	Target      Target
	Repo        string // [HOST/]OWNER/REPO
	Staged      bool
	Uncommitted bool
	Base        string
	Commit      string
	Paths       []string
}

// Local reports whether the change needs only git.
func (s Scope) Local() bool { return s.Staged || s.Uncommitted || s.Base != "" || s.Commit != "" }

// Target is the pull request or branch that the user named. The zero value is the current branch.
type Target struct {
	Repository Repository // zero unless the target names one; Host only where it names that too
	Number     int
	Branch     string
}

// TestOptions is what the user asked of --reproduce.
type TestOptions struct {
	Enabled bool
	Command string
	Timeout time.Duration
	Trust   bool // to run a change's code where there is no sandbox
}
