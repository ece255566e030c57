package gather

import (
	"fmt"
	"slices"
	"strings"
)

// fairShare is the most that one text may take, when short ones leave their room to the others.
func fairShare(texts []string, budget int) int {
	var sizes []int
	for _, text := range texts {
		sizes = append(sizes, len(text))
	}
	slices.Sort(sizes)
	left := budget
	for i, size := range sizes {
		if share := left / (len(sizes) - i); size > share {
			return share
		}
		left -= size
	}
	return budget
}

// withoutMiddle keeps the start, where a document says what it is, and the end, where a log fails.
func withoutMiddle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	start := strings.ToValidUTF8(text[:limit/2], "")
	end := strings.ToValidUTF8(text[len(text)-limit/2:], "")
	return fmt.Sprintf("%s\n[cut: %d bytes]\n%s", start, len(text)-len(start)-len(end), end)
}
