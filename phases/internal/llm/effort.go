package llm

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// efforts is every level of reasoning, from the lowest.
var efforts = []string{"none", "minimal", "low", "medium", "high", "xhigh", "max"}

// defaultEfforts states the vendors' own levels for our defaults, so that no change of theirs turns reasoning off.
var defaultEfforts = map[string]string{plainID(sonnet): "high", plainID(opus): "medium", plainID(gpt): "medium", plainID(gemini): "medium"}

// WithEffort gives every model the level that the flag or else GH_REVIEW_EFFORT names, or the nearest that it has.
func (r Roles) WithEffort(flag string, getenv func(string) string) (Roles, error) {
	level := strings.ToLower(strings.TrimSpace(cmp.Or(flag, getenv("GH_REVIEW_EFFORT"))))
	if level == "" {
		return r, nil
	}
	if !slices.Contains(efforts, level) {
		return r, fmt.Errorf("%q is no level for --effort or GH_REVIEW_EFFORT: give one of %s", level, strings.Join(efforts, ", "))
	}
	set := Roles{First: r.First.at(level), Second: r.Second.at(level), Adjudicator: r.Adjudicator.at(level), Reviewers: map[string]Model{}}
	for reviewer, m := range r.Reviewers {
		set.Reviewers[reviewer] = m.at(level)
	}
	return set, nil
}

// at avoids a level that would be refused, since the request would then go without any.
func (m Model) at(level string) Model {
	distance := func(other string) int {
		steps := slices.Index(efforts, other) - slices.Index(efforts, level)
		return max(steps, -steps)
	}
	m.effort = slices.MinFunc(m.levels(), func(a, b string) int { return distance(a) - distance(b) })
	return m
}

func (m Model) levels() []string {
	switch {
	case m.provider.backend == ollamaBackend{}:
		return []string{"low", "none", "medium", "high"}
	case len(m.listing.Efforts) > 0 && !m.provider.local:
		return m.listing.Efforts
	case m.provider.backend == chatBackend{}:
		return efforts
	}
	return efforts[slices.Index(efforts, "low"):]
}
