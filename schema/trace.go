package schema

import "github.com/invopop/jsonschema"

// SymbolChange is what happened to a declaration.
type SymbolChange string

const (
	SymbolAdded     SymbolChange = "added"
	SymbolModified  SymbolChange = "modified"
	SymbolSignature SymbolChange = "signature"
	SymbolRenamed   SymbolChange = "renamed"
	SymbolRemoved   SymbolChange = "removed"
)

// Symbol is a changed declaration and the places that use it.
type Symbol struct {
	Symbol     string       `json:"symbol"`
	Path       string       `json:"path"`
	Change     SymbolChange `json:"change" jsonschema:"enum=added,enum=modified,enum=signature,enum=renamed,enum=removed"`
	References []Reference  `json:"references" jsonschema_description:"The most relevant first; at most 50."`
}

// ReferenceKind is how a place relates to a changed symbol.
type ReferenceKind string

const (
	Caller  ReferenceKind = "caller"
	User    ReferenceKind = "use"
	Tester  ReferenceKind = "test"
	Callee  ReferenceKind = "callee"
	TypeUse ReferenceKind = "type"
	Sibling ReferenceKind = "sibling"
)

// Reference is one place that uses a symbol, or that the symbol uses.
type Reference struct {
	Path string        `json:"path"`
	Line int           `json:"line"`
	Kind ReferenceKind `json:"kind" jsonschema:"enum=caller,enum=use,enum=test,enum=callee,enum=type,enum=sibling"`
}

// Premise is removed behaviour, and the question whether it should have gone.
type Premise struct {
	Path    string `json:"path"`
	Line    int    `json:"line" jsonschema_description:"In the old version."`
	Quote   string `json:"quote"`
	Commit  string `json:"commit" jsonschema_description:"The commit that wrote the removed code, or empty if the history does not reach it."`
	Subject string `json:"subject"`
	// The rest is the brief's.
	Answer PremiseAnswer `json:"answer" jsonschema:"enum="`
	Reason string        `json:"reason"`
}

// PremiseAnswer says whether a removal is right.
type PremiseAnswer string

const (
	RemovalCorrect     PremiseAnswer = "removal_correct"
	FixInstead         PremiseAnswer = "fix_instead"
	NeedsClarification PremiseAnswer = "needs_clarification"
)

func (PremiseAnswer) JSONSchema() *jsonschema.Schema {
	return enum(RemovalCorrect, FixInstead, NeedsClarification)
}
