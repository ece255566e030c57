// Package sample builds changed files for tests.
package sample

import (
	"strings"

	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Edited builds a file of one hunk from diff lines, followed by unchanged ones.
func Edited(path, hunk string, rest ...string) work.File {
	file := work.File{Path: path, OldPath: path, Status: schema.Modified, Hunks: []work.Hunk{{}}}
	for text := range strings.SplitSeq(hunk, "\n") {
		line := work.Line{Op: work.Op(text[0]), Old: len(file.Old) + 1, New: len(file.New) + 1, Text: text[1:]}
		if line.Op != work.Add {
			file.Old = append(file.Old, line.Text)
		}
		if line.Op != work.Remove {
			file.New = append(file.New, line.Text)
		}
		file.Hunks[0].Lines = append(file.Hunks[0].Lines, line)
	}
	file.Old, file.New = append(file.Old, rest...), append(file.New, rest...)
	return file
}
