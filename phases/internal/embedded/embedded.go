// Package embedded takes data out of source text: a notebook's outputs, data URIs, source maps and other base64.
package embedded

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Sort says what could hide in a piece of data.
type Sort int

const (
	Inert   Sort = iota // a picture, a font, a source map or a cell's output: nothing runs it
	Unknown             // it may be a program, or packed code
	Text                // it may well be code
)

// Data is a piece of a text that was left out.
type Data struct {
	Line, EndLine int
	Kind          string // such as image/png
	Sort          Sort

	start, end int
	quoted     bool // it is a whole JSON value
}

// A marker has no colon and space, and no quote, so that it is safe wherever the data stood.
var marker = regexp.MustCompile(`\(omitted:[\w./+-]+ \d+KB\)`)

// HasMarker reports whether text holds the mark of data that was left out.
func HasMarker(text string) bool { return marker.MatchString(text) }

// Omit replaces each piece of data by a marker such as (omitted:image/png 32KB). Lines keep their numbers.
func Omit(path, text string) (string, []Data) {
	found := outputs(path, text)
	var all []Data
	from := 0
	for _, output := range found {
		all = append(append(all, blobs(text, from, output.start)...), output)
		from = output.end
	}
	all = slices.Concat(all, blobs(text, from, len(text)))
	if len(all) == 0 {
		return text, nil
	}
	var kept strings.Builder
	from, line := 0, 1
	for i, d := range all {
		breaks := strings.Count(text[d.start:d.end], "\n")
		line += strings.Count(text[from:d.start], "\n")
		all[i].Line, all[i].EndLine = line, line+breaks
		kept.WriteString(text[from:d.start] + d.marker() + strings.Repeat("\n", breaks))
		from, line = d.end, line+breaks
	}
	return kept.String() + text[from:], all
}

func (d Data) marker() string {
	text := fmt.Sprintf("(omitted:%s %dKB)", d.Kind, (d.end-d.start+512)/1024)
	if d.quoted {
		return `"` + text + `"`
	}
	return text
}
