package compose

import (
	"slices"
	"strconv"
	"strings"

	"gh-review/phases/internal/work"
	"gh-review/prompts"
	"gh-review/schema"
)

// An added line is always shown whole: it is what is under review.
const (
	longestKeptLine    = 400
	longestRemovedLine = 2000
)

// changedFile writes every hunk of a file, within the given context.
func (p *page) changedFile(file work.File, context []work.Span) {
	p.fileHeading(file)
	if len(file.Hunks) > 0 {
		p.Fenced(listing(shownRuns(file, context)))
	}
}

func shownRuns(file work.File, context []work.Span) [][]work.Line {
	if len(context) == 0 {
		var runs [][]work.Line
		for _, hunk := range file.Hunks {
			runs = append(runs, hunk.Lines)
		}
		return runs
	}
	spans := slices.Clone(context)
	for _, hunk := range file.Hunks {
		spans = append(spans, hunk.Span())
	}
	return file.Listing(spans)
}

func (p *page) fileHeading(file work.File) {
	status := string(file.Status)
	switch file.Status {
	case schema.Renamed:
		status = "renamed from " + prompts.Name(file.OldPath)
	case "":
		status = "unchanged"
	}
	p.Line("\n## %s (%s)", prompts.Name(file.Path), strings.Join(append([]string{status}, file.Remarks...), "; "))
}

// Hunks lists a file's part of the change.
func Hunks(file work.File) string { return listing(shownRuns(file, nil)) }

// Numbered lists some lines of one version of a file.
func Numbered(lines []string, span work.Span) string {
	return listing([][]work.Line{unchanged(work.ExcerptOf(lines, span))})
}

func listing(runs [][]work.Line) string {
	var out strings.Builder
	for i, run := range runs {
		if i > 0 {
			out.WriteString("...\n")
		}
		for _, line := range run {
			number, content := line.New, line.Text
			switch line.Op {
			case work.Remove:
				number, content = line.Old, prompts.Clip(content, longestRemovedLine)
			case work.Keep:
				content = prompts.Clip(content, longestKeptLine)
			}
			out.WriteString(strconv.Itoa(number))
			out.WriteByte(byte(line.Op))
			out.WriteByte(' ')
			out.WriteString(content)
			out.WriteByte('\n')
		}
	}
	return out.String()
}

// digest writes the hunks of all files within a budget of bytes. Small files
// stay whole, and the large ones share what is left.
func (p *page) digest(files []work.File, budget int) {
	const headingBytes = 40
	listings, sizes := make([]string, len(files)), make([]int, len(files))
	for i, file := range files {
		listings[i] = Hunks(file)
		sizes[i] = len(listings[i])
		budget -= len(file.Path) + headingBytes
	}
	share := FairShare(sizes, max(0, budget))
	start := p.Len()
	for i, file := range files {
		if budget < 0 && p.Len()-start > maxDigestBytes/2 {
			p.Line("\n%d more files changed.", len(files)-i)
			return
		}
		p.fileHeading(file)
		shown := listings[i]
		if len(shown) > share {
			shown = shown[:strings.LastIndexByte(shown[:share], '\n')+1] + "[the rest is not shown]"
		}
		if share > 0 && shown != "" {
			p.Fenced(shown)
		}
	}
}

// maxDigestBytes bounds the calls that see a whole change, however large the model's context.
const maxDigestBytes = 160 << 10

// FairShare is the largest cap on each size that keeps their sum within the budget.
func FairShare(sizes []int, budget int) int {
	sorted := slices.Sorted(slices.Values(sizes))
	for i, size := range sorted {
		if share := budget / (len(sorted) - i); size > share {
			return share
		}
		budget -= size
	}
	return slices.Max(append(sorted, 0))
}
