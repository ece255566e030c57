package work

import (
	"slices"
	"strconv"
	"strings"
)

// Spellings lists the paths that a model may have meant, the literal one first.
func Spellings(path string) []string {
	spellings := []string{path}
	path = strings.TrimSpace(path)
	if unquoted, err := strconv.Unquote(path); err == nil {
		path = unquoted
	} else if unquoted, err := strconv.Unquote(`"` + path + `"`); err == nil && strings.Contains(path, `\u`) {
		path = unquoted
	}
	for _, prefix := range []string{"./", "a/", "b/", "/"} {
		spellings = append(spellings, strings.TrimPrefix(path, prefix))
	}
	return slices.Compact(spellings)
}
