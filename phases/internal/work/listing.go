package work

import (
	"iter"
	"slices"

	"gh-review/schema"
)

// Listing returns the file as runs of consecutive diff lines: those at the
// given places of the new version, removed lines included.
func (f File) Listing(spans []Span) [][]Line {
	spans = MergeSpans(spans)
	var runs [][]Line
	open := false
	visit := func(line Line) {
		for len(spans) > 0 && spans[0].Last < line.New {
			spans = spans[1:]
		}
		shown := len(spans) > 0 && spans[0].Contains(line.New)
		if shown && !open {
			runs = append(runs, nil)
		}
		if open = shown; shown {
			runs[len(runs)-1] = append(runs[len(runs)-1], line)
		}
	}
	next, offset := 1, 0 // the next new line, and its distance from its old number
	unchangedUpTo := func(end int) {
		for ; next < end; next++ {
			visit(Line{Op: Keep, Old: next + offset, New: next, Text: f.New[next-1]})
		}
	}
	for _, hunk := range f.Hunks {
		unchangedUpTo(hunk.Lines[0].New)
		for _, line := range hunk.Lines {
			visit(line)
			next, offset = line.New, line.Old-line.New
			switch line.Op {
			case Keep:
				next++
			case Add:
				next, offset = next+1, offset-1
			case Remove:
				offset++
			}
		}
	}
	unchangedUpTo(len(f.New) + 1)
	return runs
}

// Span is where the hunk lies in the new version.
func (h Hunk) Span() Span { return Span{h.Lines[0].New, h.Lines[len(h.Lines)-1].New} }

// NewLine maps a line of the old version to its place in the new one, and says
// whether the line survived.
func (f File) NewLine(old int) (int, bool) {
	offset := 0
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			switch {
			case line.Op != Add && line.Old == old:
				return line.New, line.Op == Keep
			case line.Old > old:
				return old + offset, true
			case line.Op == Add:
				offset++
			case line.Op == Remove:
				offset--
			}
		}
	}
	return old + offset, true
}

// ChangedLines yields the added and removed lines.
func (f File) ChangedLines() iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for _, hunk := range f.Hunks {
			for _, line := range hunk.Lines {
				if line.Op != Keep && !yield(line) {
					return
				}
			}
		}
	}
}

// Changes reports whether a line of the span was added, or on the old side removed.
func (f File) Changes(side schema.Side, span Span) bool {
	for line := range f.ChangedLines() {
		if number, exists := line.On(side); exists && span.Contains(number) {
			return true
		}
	}
	return false
}

// Shows reports whether the file's reviewers see this line of the new version.
func (f File) Shows(line int) bool {
	return slices.ContainsFunc(f.Context, func(s Span) bool { return s.Contains(line) }) ||
		slices.ContainsFunc(f.Hunks, func(h Hunk) bool { return h.Span().Contains(line) })
}

// Side is the version that a line belongs to: the new one, unless it was removed.
func (l Line) Side() schema.Side {
	if l.Op == Remove {
		return schema.OldSide
	}
	return schema.NewSide
}
