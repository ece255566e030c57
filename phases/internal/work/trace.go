package work

import "gh-review/schema"

// Trace is what a change touches beyond its own lines.
type Trace struct {
	Symbols  []schema.Symbol
	Snippets []Snippet // most useful first
	Premises []Premise
	// Unseen names what could not be searched, so that nobody takes it for absent.
	Unseen []string
}

// Snippet is code from outside the diff.
type Snippet struct {
	For     string // the changed file that it helps to judge
	About   string // the name that led to it
	Why     string
	Sibling string // the workspace repository that holds it, if not the reviewed one
	Path    string
	Line    int // the line that matters
	Excerpt schema.Excerpt
}

// Premise is a removal with the message of the commit that wrote the code.
type Premise struct {
	schema.Premise
	Body string
}

// PublicPremises is what a review says of the removals.
func (t Trace) PublicPremises() []schema.Premise {
	var premises []schema.Premise
	for _, premise := range t.Premises {
		premises = append(premises, premise.Premise)
	}
	return premises
}
