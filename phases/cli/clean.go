package cli

import (
	"context"

	"github.com/spf13/pflag"

	"gh-review/phases"
	"gh-review/phases/internal/ui"
)

func cleanCommand() command {
	return command{
		name:    "clean",
		summary: "Remove worktrees and caches",
		about: `Removes the worktrees, stored model replies and cache clone of TARGET, or with
none those of every change, after asking. It keeps reviews and memory, a
worktree with unsaved work, and whatever a running review is using.`,
		examples: `$ gh review clean
$ gh review clean 123 --yes`,
		flags: []flagGroup{{"WHAT TO CLEAN", targetFlags.define}, {"ANSWERS", func(f *pflag.FlagSet, in *invocation) {
			f.BoolVarP(&in.options.Yes, "yes", "y", false, "Remove without asking")
		}}},
		run: func(ctx context.Context, in invocation, console *ui.Console) (int, error) {
			return exitOK, phases.Clean(ctx, in.options.Scope, in.options.Yes, console)
		},
	}
}
