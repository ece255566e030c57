package work

import "fmt"

// IsOwnJob reports whether the check is a job of the workflow that `setup` writes.
// That fails when a review rejects, which is no news, and says nothing of the change's CI.
func (c CheckRun) IsOwnJob(pullRequest int) bool {
	return c.Name == fmt.Sprintf("review (%d)", pullRequest) || c.Name == "select for review"
}
