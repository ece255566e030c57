// Package trace finds the code that reviewers need besides the diff.
package trace

import (
	"slices"

	"gh-review/schema"
)

// aroundHunk is how many more lines reviewers see on each side of a hunk.
const aroundHunk = 20

// WithContext chooses the code to show around each hunk.
func WithContext(files []schema.File) []schema.File {
	files = slices.Clone(files)
	for i, file := range files {
		for _, hunk := range file.Hunks {
			files[i].Context = append(files[i].Context, hunk.Span().Widen(aroundHunk))
		}
	}
	return files
}
