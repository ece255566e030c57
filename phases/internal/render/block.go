package render

import (
	"fmt"
	"slices"

	"gh-review/phases/internal/english"
	"gh-review/phases/internal/work"
)

// A block is one piece of a report. It holds raw text: making that text inert
// is the job of whoever writes it out.
type block interface {
	markdown() string
	terminal(Style) string
}

type (
	// heading opens a section.
	heading line
	// paragraph is lines with no space between them.
	paragraph []line
	// list has one bullet for each line.
	list []line
	// table has its header as the first row.
	table [][]line

	// code is source text. With a first line number it gets a gutter, in which the marked lines stand out.
	code struct {
		path   string
		lines  []string
		first  int
		marked work.Span
	}

	// collapsed is shown only to a reader who asks. Its title is never a stranger's text.
	collapsed struct {
		title  string
		blocks []block
	}
)

// section puts a heading over blocks, or is nothing without them.
func section(title string, blocks ...block) []block {
	if blocks = nonEmpty(blocks); len(blocks) == 0 {
		return nil
	}
	return append([]block{heading(plain(title))}, blocks...)
}

// collapse folds blocks away, or is nothing without them.
func collapse(title string, blocks ...block) []block {
	if blocks = nonEmpty(blocks); len(blocks) == 0 {
		return nil
	}
	return []block{collapsed{title, blocks}}
}

func nonEmpty(blocks []block) []block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b block) bool {
		switch b := b.(type) {
		case paragraph:
			return len(b) == 0
		case list:
			return len(b) == 0
		case table:
			return len(b) < 2
		case code:
			return len(b.lines) == 0
		}
		return false
	})
}

// linesOf describes each item in a line.
func linesOf[T any](items []T, describe func(T) line) []line {
	lines := make([]line, len(items))
	for i, item := range items {
		lines[i] = describe(item)
	}
	return lines
}

// present makes a paragraph of the lines that say something.
func present(lines ...line) paragraph {
	return slices.DeleteFunc(lines, func(l line) bool { return len(l) == 0 })
}

// shortened keeps a list that is in plain sight from burying the rest of the report.
func (l list) shortened() list {
	if len(l) <= maxListItems {
		return l
	}
	return append(l[:maxListItems:maxListItems], plain(fmt.Sprintf("and %d more", len(l)-maxListItems)))
}

// codeRow is one line of code, ready to be written.
type codeRow struct {
	gutter, text string
	marked       bool
}

func (c code) rows() []codeRow {
	shown := c.lines[:min(len(c.lines), maxCodeLines)]
	digits := len(fmt.Sprint(c.first + len(shown) - 1))
	var rows []codeRow
	for i, text := range shown {
		row := codeRow{text: clip(visible(text), maxCodeWidth)}
		if c.first > 0 {
			marker := " "
			if row.marked = c.marked.Contains(c.first + i); row.marked {
				marker = ">"
			}
			row.gutter = fmt.Sprintf("%s %*d | ", marker, digits, c.first+i)
		}
		rows = append(rows, row)
	}
	if rest := len(c.lines) - len(shown); rest > 0 {
		rows = append(rows, codeRow{text: "… " + english.Count(rest, "more line")})
	}
	return rows
}
