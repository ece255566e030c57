package schema

import "github.com/invopop/jsonschema"

// RuleKind says who wrote a rule, and for whom.
type RuleKind string

const (
	ReviewRule    RuleKind = "review"    // by the repository, for reviewers
	GeneralRule   RuleKind = "general"   // by the repository, for any agent
	WorkspaceRule RuleKind = "workspace" // from the knowledge base
	BuiltInRule   RuleKind = "built_in"  // a stack pack or a domain checklist
)

func (RuleKind) JSONSchema() *jsonschema.Schema {
	return enum(ReviewRule, GeneralRule, WorkspaceRule, BuiltInRule)
}

// Rule is a text that some of the changed files are judged by.
type Rule struct {
	Source string   `json:"source"`
	Kind   RuleKind `json:"kind"`
	Files  []string `json:"files" jsonschema_description:"The changed files that it applies to."`
	Cut    []string `json:"cut" jsonschema_description:"The sections that did not fit in the prompt of some chunk."`
}

// Versions is what one manifest declares about languages and frameworks.
type Versions struct {
	Manifest string   `json:"manifest"`
	Declares []string `json:"declares"`
	Files    []string `json:"files" jsonschema_description:"The changed files whose nearest manifest it is."`
}
