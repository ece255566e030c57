package work

import (
	"cmp"
	"slices"
	"strings"

	"gh-review/schema"
)

// Sighting is an observation together with who made it.
type Sighting struct {
	schema.Observation
	Reviewer string
	Model    string
	Item     *schema.Item // the failed item that it reports, if any
	Rank     int          // how many findings came before it in its reply
	Certain  bool         // established without a model, so it needs no ruling
}

// RoleOf returns the role that a reviewer plays. Both logic reviewers play one.
func RoleOf(reviewer string) string {
	if reviewer == schema.SecondLogicReviewer {
		return schema.LogicReviewer
	}
	return reviewer
}

// Unsupported reports whether the quote is nowhere, or a lone reviewer gave no evidence.
// A failed item needs no quote: what is missing has no line.
func Unsupported(f schema.Finding) bool {
	return len(f.Items) == 0 && (f.Line == 0 || !f.Verified && f.Votes < 2)
}

// Merged returns a finding with another report of the same defect taken in.
func Merged(f, other schema.Finding) schema.Finding {
	f.Wordings = slices.Concat(f.Wordings, other.Wordings)
	f.Items = slices.Concat(f.Items, other.Items)
	f.Requirement = cmp.Or(f.Requirement, other.Requirement)
	f.Verified = f.Verified || other.Verified
	return Tallied(f)
}

// Tallied returns a finding with the reviewers and votes that its wordings give.
func Tallied(f schema.Finding) schema.Finding {
	f.Reviewers = nil
	voters := map[[2]string]bool{}
	for _, wording := range f.Wordings {
		if !slices.Contains(f.Reviewers, wording.Reviewer) {
			f.Reviewers = append(f.Reviewers, wording.Reviewer)
		}
		voters[[2]string{RoleOf(wording.Reviewer), wording.Model}] = true
	}
	f.Votes = len(voters)
	if f.Votes >= 2 {
		f.Confidence = schema.High
	}
	return f
}

// SizeEvidence begins the evidence of what a size or repeat rule found.
const SizeEvidence = "Size rule: "

// IsSizeHint reports whether a mechanical finding's evidence is a size or repeat rule's.
func IsSizeHint(evidence string) bool { return strings.HasPrefix(evidence, SizeEvidence) }
