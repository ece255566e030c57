package schema

import "time"

// History is how a finding relates to the previous review.
type History string

const (
	Fresh     History = "new"
	StillOpen History = "open"
	Returned  History = "returned" // it had been fixed
)

// Memory is a finding of another review that is worth knowing in this one.
type Memory struct {
	Time    time.Time  `json:"time"`
	Source  string     `json:"source" jsonschema_description:"The review that it comes from, such as #12."`
	Base    string     `json:"base,omitempty" jsonschema_description:"The commit under the uncommitted work in which a finding was dropped."`
	Fate    MemoryFate `json:"fate" jsonschema:"enum=confirmed,enum=resolved,enum=dropped,enum=reopened"`
	Reason  string     `json:"reason"`
	Finding Finding    `json:"finding"`
}

// MemoryFate is what became of a remembered finding.
type MemoryFate string

const (
	WasConfirmed MemoryFate = "confirmed"
	WasResolved  MemoryFate = "resolved" // a maintainer closed its thread with the code unchanged
	WasDropped   MemoryFate = "dropped"  // a person dismissed it, or dropped it in triage
	WasReopened  MemoryFate = "reopened" // its thread is open again, which undoes the resolution before it
)
