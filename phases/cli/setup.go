package cli

import (
	"context"
	"strconv"

	"github.com/spf13/pflag"

	"gh-review/phases/internal/ui"
	"gh-review/phases/setup"
)

func setupCommand() command {
	return command{
		name:    "setup",
		summary: "Write this repository's settings, and choose your models",
		about: `Proposes what it detects, then writes .github/review.yml. Models and the
workspace go to review.yml in gh's config folder. A flag answers its question,
and "none" empties a list or the workspace. Also runs as gh review --setup.`,
		examples: `$ gh review setup
$ gh review setup --yes --stack go,react --focus 'lock ordering'
$ gh review setup --yes --force --model openai:gpt-5.4 --test`,
		flags:    []flagGroup{setupFlags, modelFlags},
		noTarget: true,
		run:      runSetup,
	}
}

var setupFlags = flagGroup{"ANSWERS", func(f *pflag.FlagSet, in *invocation) {
	s := &in.setup
	f.StringSliceVar(&s.Stack, "stack", nil, "The `NAMES` of the rule packs, split on commas")
	f.StringVar(&s.Workspace, "workspace", "", "The `DIR` that holds related repositories")
	f.BoolFunc("agents", "Read its knowledge base; --agents=false does not", setBool(&s.Agents))
	f.BoolFunc("test", "Make one small call to each model; --test=false does not", setBool(&s.Test))
	f.Var(phrases{&s.Focus}, "focus", "Always give `TEXT` extra attention (repeatable)")
	f.Var(phrases{&s.Exceptions}, "exception", "Never remark on `TEXT` (repeatable)")
	f.BoolVarP(&in.options.Yes, "yes", "y", false, "Accept each question's default")
	f.BoolVar(&s.Force, "force", false, "Change files that exist, without asking")
}}

// setBool leaves an answer nil unless its flag is given.
func setBool(answer **bool) func(string) error {
	return func(value string) error {
		parsed, err := strconv.ParseBool(value)
		*answer = &parsed
		return err
	}
}

func runSetup(ctx context.Context, in invocation, console *ui.Console) (int, error) {
	in.setup.Models, in.setup.Asks = in.options.Models, console.Interactive() && !in.options.Yes
	return exitOK, setup.Run(ctx, in.setup, console)
}
