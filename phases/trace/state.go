package trace

import (
	"regexp"
	"slices"
	"strings"

	"gh-review/phases/internal/filetype"
	"gh-review/phases/internal/outline"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

const (
	mostFields      = 6
	filesPerField   = 6
	readersPerField = 4
	readerRank      = 14
)

// written is a field that a changed line sets. No signature ties it to its readers, so a change of its meaning breaks them silently.
type written struct {
	name string
	in   work.File
}

var (
	assignment = regexp.MustCompile(`(?:\.|->)(\w{4,})\s*(?:[-+|&]?=[^=>]|\+\+|--)|\bdel\s+\w+\.(\w{4,})`)
	literalKey = regexp.MustCompile(`^\s*(\w{4,}):\s+\S.*,$`)
)

// fieldsWritten lists the fields that edited logic sets.
func fieldsWritten(files []work.File) []written {
	var fields []written
	for _, file := range files {
		family := outline.Family(file.Path)
		if family == "" || filetype.IsTest(file.Path) || file.Class != schema.LogicClass && file.Class != schema.DeletionClass {
			continue
		}
		for line := range file.ChangedLines() {
			m := assignment.FindStringSubmatch(line.Text)
			if m == nil && family == "go" {
				m = literalKey.FindStringSubmatch(line.Text)
			}
			if m == nil || len(fields) == mostFields {
				continue
			}
			if name := strings.Join(m[1:], ""); !slices.ContainsFunc(fields, func(w written) bool { return w.name == name }) {
				fields = append(fields, written{name, file})
			}
		}
	}
	return fields
}

// neighbours returns the nearest files, tests aside, that mention the field.
func (t *tree) neighbours(field written) []holder {
	holders := slices.DeleteFunc(nearest(t.holders[field.name], field.in.Path), func(h holder) bool { return filetype.IsTest(h.path) })
	return holders[:min(len(holders), filesPerField)]
}

// readerSnippets shows other code that uses a field, one place of a declaration, and the files in turn.
func (t *tree) readerSnippets(field written) []ranked {
	var snippets []ranked
	for _, h := range t.neighbours(field) {
		in, taken := t.sources[h.path], 0
		var last work.Declaration
		for _, line := range h.lines {
			if in == nil || line > len(in.code) || !accesses(in.code[line-1], field.name) || h.path == field.in.Path && field.in.Shows(line) {
				continue
			}
			if enclosing, _ := in.outline.Enclosing(line); enclosing != last && taken < readersPerField {
				snippet := use{in: in, line: line}.snippet()
				snippet.For, snippet.About, snippet.Why = field.in.Path, field.name, enclosing.FullName()+" uses "+field.name+", which this change sets"
				snippets, last = append(snippets, ranked{snippet, taken}), enclosing
				taken++
			}
		}
	}
	slices.SortStableFunc(snippets, func(a, b ranked) int { return a.rank - b.rank })
	snippets = snippets[:min(len(snippets), readersPerField)]
	for i := range snippets {
		snippets[i].rank = readerRank + i*rankStep/2
	}
	return snippets
}

func accesses(code, field string) bool {
	return strings.Contains(code, "."+field) || strings.Contains(code, "->"+field)
}
