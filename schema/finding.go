package schema

import (
	"cmp"
	"slices"
)

// Unchecked is the ruling of a finding that has not been adjudicated.
const Unchecked Decision = "unchecked"

// Finding is one defect, placed in the code and merged across reviewers.
type Finding struct {
	ID         string    `json:"id"`
	Path       string    `json:"path"`
	Line       int       `json:"line" jsonschema_description:"0 when the quoted code was not found."`
	EndLine    int       `json:"end_line"`
	Side       Side      `json:"side"`
	Kind       Kind      `json:"kind"`
	Severity   Severity  `json:"severity"`
	Confidence Certainty `json:"confidence"`
	Claim      string    `json:"claim"`
	Why        string    `json:"why"`
	Evidence   string    `json:"evidence"`
	Fix        string    `json:"fix"`
	Symbol     string    `json:"symbol" jsonschema_description:"The declaration that encloses it."`
	Quote      string    `json:"quote"`
	Excerpt    Excerpt   `json:"excerpt"`

	Replacement   string `json:"replacement" jsonschema_description:"Proposed code for lines line to end_line."`
	Applies       bool   `json:"applies" jsonschema_description:"The replacement keeps indentation and balance, so it can be offered as a suggestion."`
	InDiff        bool   `json:"in_diff" jsonschema_description:"Lines line to end_line lie in one hunk, so they can take a comment."`
	OnChangedLine bool   `json:"on_changed_line" jsonschema_description:"The change added or modified one of the lines."`
	Verified      bool   `json:"verified" jsonschema_description:"The quote is in the file and evidence was given."`

	Chunk     string    `json:"chunk" jsonschema_description:"Empty for a file outside the change."`
	Reviewers []string  `json:"reviewers"`
	Votes     int       `json:"votes" jsonschema_description:"Independent reviewers that reported it. One model in one role counts once."`
	Wordings  []Wording `json:"wordings" jsonschema_description:"What each reviewer said."`

	Items       []string `json:"items" jsonschema_description:"The failed checklist items that it stands for."`
	Requirement string   `json:"requirement" jsonschema_description:"The criterion or quality-bar entry that it breaks."`

	Ruling    Decision `json:"ruling" jsonschema:"enum=unchecked"`
	Reason    string   `json:"reason" jsonschema_description:"Why it was ruled so."`
	Prose     Prose    `json:"prose"`
	Criterion int      `json:"criterion"`
	History   History  `json:"history" jsonschema:"enum=new,enum=open,enum=returned"`
	Triage    Triage   `json:"triage,omitzero"`
	Blocking  bool     `json:"blocking"`
	Rule      int      `json:"rule" jsonschema_description:"The rule by which it blocks, or 0."`
	Excuse    string   `json:"excuse" jsonschema_description:"Why it does not block whatever its grade, or empty."`
	ReturnTo  Stage    `json:"return_to"`
}

// Stands reports whether the finding is still part of the review.
func (f Finding) Stands() bool { return f.Ruling != Rejected }

// Serious reports whether the finding deserves a comment of its own.
func (f Finding) Serious() bool { return f.Stands() && (f.Blocking || f.Severity.AtLeast(Important)) }

// Unsupported reports whether the quote is nowhere, or a lone reviewer gave no evidence.
// A failed item needs no quote: what is missing has no line.
func (f Finding) Unsupported() bool {
	return len(f.Items) == 0 && (f.Line == 0 || !f.Verified && f.Votes < 2)
}

// Absorb takes in another report of the same defect.
func (f *Finding) Absorb(other Finding) {
	f.Wordings = slices.Concat(f.Wordings, other.Wordings)
	f.Items, f.Requirement = slices.Concat(f.Items, other.Items), cmp.Or(f.Requirement, other.Requirement)
	f.Verified = f.Verified || other.Verified
	f.Tally()
}

// Tally derives the reviewers and their votes from the wordings.
func (f *Finding) Tally() {
	f.Reviewers = nil
	voters := map[[2]string]bool{}
	for _, wording := range f.Wordings {
		if !slices.Contains(f.Reviewers, wording.Reviewer) {
			f.Reviewers = append(f.Reviewers, wording.Reviewer)
		}
		voters[[2]string{RoleOf(wording.Reviewer), wording.Model}] = true
	}
	if f.Votes = len(voters); f.Votes >= 2 {
		f.Confidence = High
	}
}

// Mechanical reports whether only a mechanical check made the finding.
func (f Finding) Mechanical() bool { return slices.Equal(f.Reviewers, []string{MechanicalReviewer}) }

// Span is the lines that the finding points at.
func (f Finding) Span() Span { return Span{f.Line, f.EndLine} }

// Triage is what a person did with a finding.
type Triage struct {
	Decided  bool `json:"decided"`
	Dropped  bool `json:"dropped"`
	Regraded bool `json:"regraded"`
	Edited   bool `json:"edited"`
}

// Wording is one reviewer's version of a merged finding.
type Wording struct {
	Reviewer string   `json:"reviewer"`
	Model    string   `json:"model"`
	Severity Severity `json:"severity"`
	Claim    string   `json:"claim"`
	Why      string   `json:"why"`
}

// Excerpt is consecutive lines of one version of a file.
type Excerpt struct {
	First int      `json:"first" jsonschema_description:"The number of the first line."`
	Lines []string `json:"lines"`
}

// ExcerptOf returns the part of a span that the lines have.
func ExcerptOf(lines []string, span Span) Excerpt {
	span = span.Within(Span{1, len(lines)})
	if span.Length() <= 0 {
		return Excerpt{}
	}
	return Excerpt{First: span.First, Lines: lines[span.First-1 : span.Last]}
}

// Span is where the excerpt lies.
func (e Excerpt) Span() Span { return Span{e.First, e.First + len(e.Lines) - 1} }

// The reviewers, as they are named in calls and findings.
const (
	LogicReviewer       = "logic"
	SecondLogicReviewer = "logic-2"
	QualityReviewer     = "quality"
	DocsReviewer        = "docs"
	IntegrationReviewer = "integration"
	TestsReviewer       = "tests"
	TypesReviewer       = "types"
	SweepReviewer       = "sweep"
	MechanicalReviewer  = "mechanical"
	ChecklistReviewer   = "checklist"
	PremiseReviewer     = "premise"
)

// RoleOf returns the role that a reviewer plays. Both logic reviewers play one.
func RoleOf(reviewer string) string {
	if reviewer == SecondLogicReviewer {
		return LogicReviewer
	}
	return reviewer
}

// Sighting is an observation together with who made it.
type Sighting struct {
	Observation
	Reviewer string
	Model    string
	Item     *Item // the failed item that it reports, if any
	Certain  bool  // established without a model, so it needs no ruling
}
