package render

import (
	"strings"

	"gh-review/phases/internal/english"
	"gh-review/schema"
)

// settings says where the configuration came from and what the code is built with.
func (r report) settings() []line {
	versions := linesOf(r.Run.Versions, func(v schema.Versions) line {
		return join(": ", name(v.Manifest), prose(strings.Join(v.Declares, ", ")))
	})
	return present(
		labelled("Config", name(r.Run.Config)),
		labelled("Stack", join(", ", linesOf(r.Run.Stack, prose)...)),
		labelled("Versions", join("; ", versions...)),
	)
}

func (r report) rules() []line {
	return linesOf(r.Run.Rules, func(rule schema.Rule) line {
		about := english.Count(len(rule.Files), "file")
		// A knowledge base is private, and a report may be posted in public.
		if len(rule.Cut) > 0 && rule.Kind == schema.WorkspaceRule {
			about += ", cut for length: " + english.Count(len(rule.Cut), "section")
		} else if len(rule.Cut) > 0 {
			about += ", cut for length: " + english.Enumerate(rule.Cut)
		}
		return join(" ", name(rule.Source), prose("("+about+")"))
	})
}
