package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gh-review/schema"
)

// Matches applies patterns as .gitignore does: the last one that matches decides, and ! negates.
func Matches(globs []schema.Glob, file string) bool {
	for _, glob := range slices.Backward(globs) {
		pattern, negated := expand(glob)
		whole := !strings.HasSuffix(pattern, "/") && doublestar.MatchUnvalidated(pattern, file)
		if whole || doublestar.MatchUnvalidated(strings.TrimSuffix(pattern, "/")+"/**/*", file) {
			return !negated
		}
	}
	return false
}

func expand(glob schema.Glob) (pattern string, negated bool) {
	pattern, negated = strings.CutPrefix(strings.TrimSpace(string(glob)), "!")
	// A backslash escapes a bracket, as in app/\[id\]. Any other is a Windows separator.
	pattern = strings.NewReplacer(`\[`, `\[`, `\]`, `\]`, `\`, "/").Replace(pattern)
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		return "**/" + pattern, negated
	}
	return strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/"), negated
}

// The files that hold a repository's rules.
const (
	ReviewFile         = "REVIEW.md"
	BugbotFile         = ".cursor/BUGBOT.md"
	AgentsFile         = "AGENTS.md"
	ClaudeFile         = "CLAUDE.md"
	CopilotFile        = ".github/copilot-instructions.md"
	InstructionsFolder = ".github/instructions"
	InstructionsSuffix = ".instructions.md"
)

// Governs reports whether a file steers reviews, so that an edit to it must itself be reviewed.
func Governs(file string) bool {
	return slices.Contains(repositoryFiles, file) || file == fallbackFile || file == CopilotFile ||
		slices.Contains([]string{ReviewFile, AgentsFile, ClaudeFile, path.Base(BugbotFile)}, path.Base(file)) ||
		strings.HasPrefix(file, InstructionsFolder+"/") && strings.HasSuffix(file, InstructionsSuffix)
}
