package work

import (
	"slices"

	"gh-review/schema"
)

// Earlier is what previous reviews of a target leave for the next one. It is never a verdict.
type Earlier struct {
	Head      string           // the revision last reviewed; empty if there was none
	Thorough  bool             // that review was neither quick nor narrowed
	Standing  []schema.Finding // to be checked again
	Unheard   []schema.Finding // raised at this very head, by a run that did not settle them
	Untouched map[string]bool  // files of blockers with no quoted code, which are as they were then
	Closed    []schema.Finding // fixed at some time, and recognised if they return
	Unweighed []string         // ids of the serious findings on GitHub that the newest stored review has not weighed
}

// News returns the findings that stand, and make the newest stored review out of date.
func (e Earlier) News() []schema.Finding {
	return slices.DeleteFunc(slices.Clone(e.Standing), func(f schema.Finding) bool {
		return !f.Stands() || !slices.Contains(e.Unweighed, f.ID)
	})
}

// Posted is what our posts say of earlier reviews, and what people said to them. It is never a verdict.
type Posted struct {
	Earlier   Earlier         // the viewer's newest review
	ByActions Earlier         // one that Actions posted after it
	Decisions []schema.Memory // of people with write access
	Undecided []string        // the ids of the findings whose threads are open, with no such decision
	Appeals   []Appeal
	Warnings  []string // about commands that did nothing
}

// Discussion is what people and CI have said on a pull request. It is context, never a verdict.
type Discussion struct {
	Remarks []Remark
	Checks  []CheckRun
}

// Appeal is the thread of a finding that someone has argued with.
type Appeal struct {
	Finding string   // its id
	Last    string   // the id of the reply to rule on
	Thread  []Remark // masked, oldest first. Our own answers have no author
}

// Remark is a review, a comment or a message in a thread, by anyone but this program.
type Remark struct {
	Author   string
	Path     string // of a thread
	State    string // of a review
	Resolved bool
	Body     string
}

// CheckRun is one CI check of the head.
type CheckRun struct {
	Name, State string
	Job         int64  // its id, if it is a job of Actions
	Log         string // the part in which it failed, if that was read
}

// Failed is false for a cancelled check, which says nothing of the code.
func (c CheckRun) Failed() bool {
	return slices.Contains([]string{"failure", "error", "timed_out", "startup_failure"}, c.State)
}

// FailingChecks returns the names of the checks that failed, each once.
func (d Discussion) FailingChecks() []string {
	var names []string
	for _, check := range d.Checks {
		if check.Failed() && !slices.Contains(names, check.Name) {
			names = append(names, check.Name)
		}
	}
	return names
}
