package work

import (
	"fmt"
	"slices"
	"strings"

	"gh-review/schema"
)

// FindingByID returns the one finding whose id starts with what the user typed.
func FindingByID(findings []schema.Finding, prefix string) (schema.Finding, error) {
	wanted := strings.ToLower(strings.TrimSpace(prefix))
	var matches []schema.Finding
	for _, f := range findings {
		if f.ID == wanted {
			return f, nil
		}
		seen := slices.ContainsFunc(matches, func(other schema.Finding) bool { return other.ID == f.ID })
		if wanted != "" && strings.HasPrefix(f.ID, wanted) && !seen {
			matches = append(matches, f)
		}
	}
	switch len(matches) {
	case 0:
		return schema.Finding{}, fmt.Errorf("no finding has the id %q: `gh review show --verbose` lists them", prefix)
	case 1:
		return matches[0], nil
	}
	var ids []string
	for _, f := range matches {
		ids = append(ids, f.ID)
	}
	return schema.Finding{}, fmt.Errorf("the id %q is ambiguous: give one of %s", prefix, strings.Join(ids, ", "))
}
