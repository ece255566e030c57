package gather

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gh-review/phases/internal/config"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// instructionFiles reads GitHub's path-specific instructions.
func instructionFiles(ctx context.Context, tree config.Tree, files []work.File) ([]work.Rule, error) {
	names := slices.DeleteFunc(tree.Under(config.InstructionsFolder), func(name string) bool { return !strings.HasSuffix(name, config.InstructionsSuffix) })
	texts, err := tree.Read(ctx, names...)
	var rules []work.Rule
	for _, name := range names {
		globs, body := parseInstructions(texts[name])
		applies := func(f work.File) bool {
			return slices.ContainsFunc(globs, func(glob string) bool { return doublestar.MatchUnvalidated(glob, f.Path) })
		}
		if body != "" {
			rules = append(rules, work.Rule{Rule: schema.Rule{Source: name, Kind: schema.ReviewRule, Files: pathsWhere(files, applies)}, Text: body})
		}
	}
	return rules, err
}

// Front matter is not read as YAML, because people leave patterns such as **/*.go unquoted.
var (
	frontMatter  = regexp.MustCompile(`(?s)\A\s*---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\z)(.*)`)
	applyTo      = regexp.MustCompile(`(?im)^apply[-_]?to\s*:(.*(?:\n[ \t-].*)*)`)
	excludeAgent = regexp.MustCompile(`(?im)^exclude[-_]?agents?\s*:(.*(?:\n[ \t-].*)*)`)
	listSyntax   = regexp.MustCompile(`(?m)\s#.*|^\s*-\s|\A\s*\[|\]\s*\z|["']`)
	listItem     = regexp.MustCompile(`(?:\{[^}]*\}|[^,\n])+`)
)

// parseInstructions returns no patterns for a file that is not meant for code review.
func parseInstructions(text string) (globs []string, body string) {
	parts := frontMatter.FindStringSubmatch(strings.ReplaceAll(text, "\r\n", "\n"))
	if parts == nil || slices.Contains(listAfter(excludeAgent, strings.ToLower(parts[1])), "code-review") {
		return nil, ""
	}
	return listAfter(applyTo, parts[1]), parts[2]
}

func listAfter(key *regexp.Regexp, header string) []string {
	var items []string
	if value := key.FindStringSubmatch(header); value != nil {
		for _, item := range listItem.FindAllString(listSyntax.ReplaceAllString(value[1], ""), -1) {
			if item = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(item), "./"), "/"); item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}
