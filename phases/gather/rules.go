// Package gather collects what a change is judged by.
package gather

import (
	"context"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"gh-review/phases/internal/config"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Sources is where rules come from.
type Sources struct {
	Tree      config.Tree // never the head of someone else's change
	Settings  config.Settings
	Workspace string
	Repo      string // the name under which the knowledge base knows the repository
	Stack     Stack
}

// Rules returns the rules for some changed files, in order of precedence.
func Rules(ctx context.Context, from Sources, files []work.File) ([]work.Rule, error) {
	folders := foldersOf(files)
	review := nested(folders, schema.ReviewRule, config.ReviewFile)
	bugbot := nested(folders, schema.ReviewRule, config.BugbotFile)
	general := nested(folders, schema.GeneralRule, config.AgentsFile, config.ClaudeFile)
	copilot := []work.Rule{{Rule: schema.Rule{Source: config.CopilotFile, Kind: schema.GeneralRule, Files: folders["."]}}}
	scoped, err := instructionFiles(ctx, from.Tree, files)
	if err != nil {
		return nil, err
	}
	rules := slices.Concat(review, pathInstructions(from.Settings, files), scoped, bugbot, general, copilot)
	if err := readTexts(ctx, from.Tree, rules); err != nil {
		return nil, err
	}
	if rules, err = withImports(ctx, from.Tree, rules); err != nil {
		return nil, err
	}
	known, err := knowledge(ctx, from, files)
	return distinct(slices.Concat(rules, known, builtIn(from.Stack, files))), err
}

// foldersOf maps each folder to the changed files below it.
func foldersOf(files []work.File) map[string][]string {
	folders := map[string][]string{}
	for _, file := range files {
		for _, dir := range config.Ancestors(file.Path) {
			folders[dir] = append(folders[dir], file.Path)
		}
	}
	return folders
}

// nested lists the places where rule files of some names may be, deepest first.
func nested(folders map[string][]string, kind schema.RuleKind, names ...string) []work.Rule {
	dirs := slices.Sorted(maps.Keys(folders))
	depth := func(dir string) int { return strings.Count(path.Join(dir, "file"), "/") }
	slices.SortStableFunc(dirs, func(a, b string) int { return depth(b) - depth(a) })
	var rules []work.Rule
	for _, dir := range dirs {
		for _, name := range names {
			rules = append(rules, work.Rule{Rule: schema.Rule{Source: path.Join(dir, name), Kind: kind, Files: folders[dir]}})
		}
	}
	return rules
}

// readTexts fills in the rules that are whole files.
func readTexts(ctx context.Context, tree config.Tree, rules []work.Rule) error {
	var paths []string
	for _, rule := range rules {
		paths = append(paths, rule.Source)
	}
	texts, err := tree.Read(ctx, paths...)
	for i, rule := range rules {
		if rule.Text == "" {
			rules[i].Text = texts[rule.Source]
		}
	}
	return err
}

func pathInstructions(settings config.Settings, files []work.File) []work.Rule {
	var rules []work.Rule
	for i, entry := range settings.PathInstructions {
		rules = append(rules, work.Rule{Text: entry.Instructions, Rule: schema.Rule{
			Source: fmt.Sprintf("%s#path_instructions[%d]", settings.Source, i), Kind: schema.ReviewRule,
			Files: pathsWhere(files, func(f work.File) bool { return config.Matches(entry.Path, f.Path) }),
		}})
	}
	return rules
}

func pathsWhere(files []work.File, keep func(work.File) bool) []string {
	var paths []string
	for _, file := range files {
		if keep(file) {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

// pointer matches a file that only refers to AGENTS.md, which is read anyway.
var pointer = regexp.MustCompile(`\A@?(\./)?AGENTS\.md\z`)

// distinct drops the rules that say nothing or apply to nothing, and joins those that say the same.
func distinct(rules []work.Rule) []work.Rule {
	var kept []work.Rule
	for _, rule := range rules {
		rule.Text = strings.TrimSpace(strings.ReplaceAll(rule.Text, "\r\n", "\n"))
		if rule.Text == "" || len(rule.Files) == 0 || pointer.MatchString(rule.Text) {
			continue
		}
		if at := slices.IndexFunc(kept, func(r work.Rule) bool { return r.Text == rule.Text }); at >= 0 {
			kept[at].Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(kept[at].Files, rule.Files))))
		} else {
			kept = append(kept, rule)
		}
	}
	return kept
}
