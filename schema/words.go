package schema

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Enumerate names the first few items and counts the rest.
func Enumerate(items []string) string {
	const named = 5
	if len(items) <= named {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:named], ", "), len(items)-named)
}

// Count writes a number with a regular noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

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
