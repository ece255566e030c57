package main

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

var (
	rustKinds = map[string]string{"function": "function", "method": "method", "struct": "type", "enum": "type", "interface": "type", "typedef": "type"}
	rustText  = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|r#".*?"#|'\\?.'|"(?:\\.|[^"\\])*"`)
)

type tag struct {
	place
	Name, Kind, Scope, ScopeKind string
}

// rustDefinitions takes definitions from Universal Ctags, since rustc resolves nothing without the crate's
// dependencies. It keeps the names that are defined once, and the uses that can mean nothing else.
func rustDefinitions(c *clone, files []string) ([]definition, error) {
	tags, err := readTags(c, files)
	if err != nil {
		return nil, err
	}
	code := map[string][]string{}
	for _, file := range files {
		lines, err := c.lines(file)
		if err != nil {
			return nil, err
		}
		code[file] = strings.Split(rustText.ReplaceAllStringFunc(strings.Join(lines, "\n"), func(text string) string {
			return "_" + strings.Repeat("\n", strings.Count(text, "\n"))
		}), "\n")
	}
	var definitions []definition
	for _, t := range tags {
		hasNamesake := slices.ContainsFunc(tags, func(other tag) bool {
			return other != t && other.Name == t.Name && other.Kind != "implementation"
		})
		if rustKinds[t.Kind] != "" && !hasNamesake && t.ScopeKind != "function" && t.ScopeKind != "method" {
			first, last := rustExtent(code[t.Path], t.Line)
			definitions = append(definitions, definition{place: t.place, Name: t.Name, Kind: rustKinds[t.Kind],
				First: first, Last: last, Callers: rustCallers(t, code)})
		}
	}
	return definitions, nil
}

func readTags(c *clone, files []string) ([]tag, error) {
	cmd := c.command("ctags", "--options=NONE", "--output-format=json", "--fields=+n", "--sort=no", "-L", "-")
	cmd.Stdin = strings.NewReader(strings.Join(files, "\n"))
	out, err := output(cmd)
	var tags []tag
	for decoder := json.NewDecoder(bytes.NewReader(out)); err == nil && decoder.More(); {
		var t tag
		err = decoder.Decode(&t)
		tags = append(tags, t)
	}
	return tags, err
}

// rustExtent relies on rustfmt: an item ends on the first line at its own indentation that ends in } or ;.
func rustExtent(lines []string, line int) (first, last int) {
	indent := func(text string) int { return len(text) - len(strings.TrimSpace(text)) }
	for first = line; first > 1 && strings.HasPrefix(strings.TrimSpace(lines[first-2]), "#["); {
		first--
	}
	for last = line; last < len(lines); last++ {
		if text := lines[last-1]; indent(text) == indent(lines[line-1]) && (strings.HasSuffix(text, "}") || strings.HasSuffix(text, ";")) {
			break
		}
	}
	return first, last
}

func rustCallers(t tag, code map[string][]string) []place {
	pattern := `(^|[^\w.])` + t.Name + `\(`
	switch rustKinds[t.Kind] {
	case "type":
		pattern = `(^|[^\w:])` + t.Name + `\b`
	case "method":
		pattern = `\b(self\.|Self::|` + regexp.QuoteMeta(t.Scope) + `::)` + t.Name + `\(`
	}
	use := regexp.MustCompile(pattern)
	var callers []place
	for path, lines := range code {
		for i, line := range lines {
			if strings.Contains(line, t.Name) && use.MatchString(line) {
				callers = append(callers, place{path, i + 1})
			}
		}
	}
	return callers
}
