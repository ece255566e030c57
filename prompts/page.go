// Package prompts writes what the models read: instructions from the embedded
// Markdown files, followed by the material, fenced as data.
package prompts

import (
	"embed"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gh-review/schema"
)

//go:embed *.md roles packs checklists
var files embed.FS

func text(name string) string {
	data, err := files.ReadFile(name + ".md")
	if err != nil {
		panic(err) // the names are constants of this package
	}
	return string(data)
}

// Version identifies the instructions of the calls that cannot be planned ahead.
func Version() string { return schema.Hash(text("checker"), text("adjudicator")) }

// page is a prompt under construction.
type page struct {
	strings.Builder
	passed [][2]int // the byte ranges that do not identify it
}

// passing writes context that may change without making a stored reply wrong.
func (p *page) passing(write func()) {
	start := p.Len()
	write()
	p.passed = append(p.passed, [2]int{start, p.Len()})
}

// lasting is the page without what was written in passing.
func (p *page) lasting() string {
	var kept strings.Builder
	from := 0
	for _, span := range p.passed {
		kept.WriteString(p.String()[from:span[0]])
		from = span[1]
	}
	return kept.String() + p.String()[from:]
}

func (p *page) identity() string { return schema.Hash(p.lasting()) }

// identityOfCode also overlooks line numbers, for a reply that is placed by its quotes.
func (p *page) identityOfCode() string {
	var text strings.Builder
	for line := range strings.Lines(p.lasting()) {
		if rest := strings.TrimLeft(line, "0123456789"); len(rest) > 1 && strings.Contains("+- ", rest[:1]) && rest[1] == ' ' {
			line = rest
		}
		text.WriteString(line)
	}
	return schema.Hash(text.String())
}

func (p *page) line(format string, args ...any) {
	fmt.Fprintf(p, format+"\n", args...)
}

func (p *page) heading(title string) { p.line("\n# %s", title) }

// ownTag is the start of a tag such as those around candidates and items.
var ownTag = regexp.MustCompile(`(?i)<(/?candidate\b|/item>|item id=)`)

// data writes text that we did not write, in which nothing can pass for one of our tags.
func (p *page) data(content string) { p.fenced(ownTag.ReplaceAllString(content, "&lt;$1")) }

// fenced writes code exactly, so that it can be quoted. The fence is longer than
// any run of backticks inside, so the text cannot close it.
func (p *page) fenced(content string) {
	longest, run := 2, 0
	for _, b := range []byte(content) {
		if run++; b != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	p.line("%s\n%s\n%s", fence, strings.TrimRight(content, "\n"), fence)
}

// section writes a heading over data, or nothing if there is none.
func (p *page) section(title, content string) {
	if strings.TrimSpace(content) != "" {
		p.heading(title)
		p.data(content)
	}
}

func (p *page) list(title string, items []string) {
	if len(items) > 0 {
		p.section(title, "- "+strings.Join(items, "\n- "))
	}
}

// name writes a path or a symbol outside a fence, where it must stay one harmless word.
func name(s string) string {
	if !utf8.ValidString(s) || strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsGraphic(r) || strings.ContainsRune(" `<>\"", r) }) {
		return strings.NewReplacer("<", `\u003c`, ">", `\u003e`, "`", `\u0060`).Replace(strconv.Quote(s))
	}
	return s
}

func clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return fmt.Sprintf("%s [cut: %d more bytes]", strings.ToValidUTF8(s[:limit], ""), len(s)-limit)
}

// firstOf returns at most limit items, and then a count of the rest.
func firstOf(items []string, limit int) []string {
	if len(items) <= limit {
		return items
	}
	return append(items[:limit:limit], fmt.Sprintf("and %d more", len(items)-limit))
}
