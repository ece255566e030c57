package llm

import (
	"slices"

	"gh-review/schema"
)

// TwoFamilies reports whether the second reviewing model may see what the first does not.
// The names at a custom endpoint say nothing sure, so there any two models count.
func (r Roles) TwoFamilies() bool {
	first, second := r.For(schema.LogicReviewer, r.First), r.For(schema.SecondLogicReviewer, r.Second)
	if first.isCustom() && second.isCustom() {
		return first.String() != second.String()
	}
	return !r.Describe().OneFamily
}

func (m Model) isCustom() bool {
	return !slices.ContainsFunc(providers, func(builtIn provider) bool { return builtIn.name == m.provider.name })
}
