package schema

import "time"

// History is how a finding relates to the previous review.
type History string

const (
	Fresh     History = "new"
	StillOpen History = "open"
	Returned  History = "returned" // it had been fixed
)

// Earlier is what previous reviews of a target leave for the next one. It is never a verdict.
type Earlier struct {
	Head     string    // the revision last reviewed; empty if there was none
	Thorough bool      // that review was neither quick nor narrowed
	Standing []Finding // to be checked again
	Closed   []Finding // fixed at some time, and recognised if they return
}

// Memory is a finding of another review that is worth knowing in this one.
type Memory struct {
	Time    time.Time  `json:"time"`
	Source  string     `json:"source" jsonschema_description:"The review that it comes from, such as #12."`
	Fate    MemoryFate `json:"fate" jsonschema:"enum=confirmed,enum=resolved,enum=dropped"`
	Reason  string     `json:"reason"`
	Finding Finding    `json:"finding"`
}

// MemoryFate is what became of a remembered finding.
type MemoryFate string

const (
	WasConfirmed MemoryFate = "confirmed"
	WasResolved  MemoryFate = "resolved" // a maintainer closed its thread with the code unchanged
	WasDropped   MemoryFate = "dropped"  // a person dropped it in triage
)

// Discussion is what people and CI have said on a pull request. It is context, never a verdict.
type Discussion struct {
	Remarks []Remark
	Checks  []CheckRun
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
}
