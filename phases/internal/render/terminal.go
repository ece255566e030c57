package render

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Style describes where a report is printed.
type Style struct {
	Width   int // in columns; 0 for a pipe, which gets plain, unwrapped text
	Color   bool
	Verbose bool // show the collapsed parts
}

// readableWidth keeps prose from stretching across a wide window.
const readableWidth = 100

// writeTerminal is the one way out for terminal text.
func writeTerminal(blocks []block, s Style) string {
	s.Color = s.Color && s.Width > 0
	return disarm(joinTerminal(blocks, s)) + "\n"
}

func joinTerminal(blocks []block, s Style) string {
	var out strings.Builder
	separator := ""
	for _, b := range nonEmpty(blocks) {
		text := b.terminal(s)
		if text == "" {
			continue
		}
		out.WriteString(separator + text)
		separator = "\n\n"
		if _, ok := b.(heading); ok {
			separator = "\n"
		}
	}
	return out.String()
}

func (h heading) terminal(s Style) string {
	l := slices.Clone(line(h))
	for i := range l {
		l[i].tone = bold
	}
	return s.wrap(s.line(l), "", "")
}

func (p paragraph) terminal(s Style) string { return s.lines(p, "", "") }

func (l list) terminal(s Style) string {
	if s.Width == 0 {
		return s.lines(l, "- ", "")
	}
	return s.lines(l, "• ", "  ")
}

// terminal aligns the columns. The last one wraps, unless too little room is left for it.
func (t table) terminal(s Style) string {
	const leastRoom, widestColumn = 20, 60
	last := len(t[0]) - 1
	rows, widths := make([][]string, len(t)), make([]int, last)
	for i, cells := range t {
		for j, cell := range cells {
			if i == 0 {
				cell = cell.faded()
			}
			text := s.line(cell)
			if len(cell) == 1 && cell[0].code {
				text = s.paint(literal, cell[0].text)
			}
			rows[i] = append(rows[i], text)
			if j < last {
				widths[j] = max(widths[j], min(widestColumn, ansi.StringWidth(text)))
			}
		}
	}
	var out []string
	for _, cells := range rows {
		lead := ""
		for j, width := range widths {
			lead += cells[j] + strings.Repeat(" ", 2+max(0, width-ansi.StringWidth(cells[j])))
		}
		indent := ansi.StringWidth(lead)
		if min(s.Width, readableWidth)-indent < leastRoom {
			indent = 2
		}
		out = append(out, strings.TrimRight(s.wrap(cells[last], lead, strings.Repeat(" ", indent)), " "))
	}
	return strings.Join(out, "\n")
}

func (c code) terminal(s Style) string {
	var out []string
	for _, row := range c.rows() {
		gutter, text := s.paint(faint, row.gutter), row.text
		if s.Width > 0 {
			room := max(1, s.Width-len(row.gutter)-2)
			text = ansi.Truncate(strings.ReplaceAll(text, "\t", "    "), room, "…")
		}
		switch {
		case row.marked:
			gutter, text = s.paint(bad, row.gutter), s.paint(bold, text)
		case row.gutter == "":
			text = s.paint(literal, text)
		}
		out = append(out, strings.TrimRight("  "+gutter+text, " \t"))
	}
	return strings.Join(out, "\n")
}

func (c collapsed) terminal(s Style) string {
	if !s.Verbose {
		return ""
	}
	return joinTerminal(section(c.title, c.blocks...), s)
}

func (s Style) lines(lines []line, lead, indent string) string {
	out := make([]string, len(lines))
	for i, l := range lines {
		out[i] = s.wrap(s.line(l), lead, indent)
	}
	return strings.Join(out, "\n")
}

func (s Style) line(l line) string {
	var b strings.Builder
	for _, part := range l {
		switch {
		case !part.code || part.tone != "":
			b.WriteString(s.paint(part.tone, part.text))
		case s.Color:
			b.WriteString(s.paint(literal, part.text))
		default:
			b.WriteString("`" + part.text + "`")
		}
	}
	return b.String()
}

func (s Style) paint(t tone, text string) string {
	if !s.Color || t == "" || text == "" {
		return text
	}
	return "\x1b[" + string(t) + "m" + text + "\x1b[0m"
}

// wrap breaks only at spaces, so that a path or a flag can be copied whole.
func (s Style) wrap(text, lead, indent string) string {
	if s.Width == 0 {
		return lead + text
	}
	var out []string
	row, space := lead, ""
	for word := range strings.FieldsSeq(text) {
		used := ansi.StringWidth(row)
		if used > len(indent) && used+len(space)+ansi.StringWidth(word) > min(s.Width, readableWidth) {
			out = append(out, strings.TrimRight(row, " "))
			row, space = indent, ""
		}
		row, space = row+space+word, " "
	}
	return strings.Join(append(out, row), "\n")
}
