package render

import (
	"fmt"
	"slices"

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
	// stack is blocks that a terminal shows with no space between them.
	stack []block
	// table has its header as the first row.
	table [][]line

	// code is source text. With a first line number it gets a gutter, in which the marked lines stand out. It is never cut.
	code struct {
		path   string
		lines  []string
		first  int
		marked work.Span
	}

	// collapsed is a section that Markdown folds away. Its title is never a stranger's text.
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

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

func only[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// distinct keeps the first of equal items.
func distinct[T comparable](items []T) []T {
	seen := map[T]bool{}
	return only(items, func(item T) bool {
		first := !seen[item]
		seen[item] = true
		return first
	})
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
	digits := len(fmt.Sprint(c.first + len(c.lines) - 1))
	var rows []codeRow
	for i, text := range c.lines {
		row := codeRow{text: visible(text)}
		if c.first > 0 {
			marker := " "
			if row.marked = c.marked.Contains(c.first + i); row.marked {
				marker = ">"
			}
			row.gutter = fmt.Sprintf("%s %*d | ", marker, digits, c.first+i)
		}
		rows = append(rows, row)
	}
	return rows
}
