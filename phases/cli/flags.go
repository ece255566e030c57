package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"gh-review/schema"
)

// flagGroup is one section of the help, which several commands may share.
type flagGroup struct {
	title  string
	define func(*pflag.FlagSet, *invocation)
}

func (g flagGroup) names() []string {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SortFlags = false
	g.define(set, new(invocation))
	var names []string
	set.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

var targetFlags = flagGroup{"WHAT TO REVIEW", func(f *pflag.FlagSet, in *invocation) {
	s := &in.options.Scope
	repoFlag(f, in)
	f.BoolVar(&s.Staged, "staged", false, "Staged changes")
	f.BoolVar(&s.Uncommitted, "uncommitted", false, "All uncommitted work, new files included")
	f.StringVar(&s.Base, "base", "", "The branch since it left `REF`")
	f.StringVar(&s.Commit, "commit", "", "One commit, `REV`")
}}

var reviewFlags = flagGroup{"HOW TO REVIEW", func(f *pflag.FlagSet, in *invocation) {
	o := &in.options
	f.StringArrayVar(&o.Scope.Paths, "scope", nil, "Only files under `PATH` (repeatable)")
	f.Var(phrases{&o.Focus}, "focus", "Give `TEXT` extra attention (repeatable, or split on ;)")
	f.Var(phrases{&o.Exceptions}, "exception", "Do not remark on `TEXT` (repeatable, or split on ;)")
	f.Var(oneOf(&o.Threshold, schema.Severities...), "threshold", "The `SEVERITY` that blocks merging: critical (default), important or suggestion")
	f.StringVar(&o.Workspace, "workspace", "", "The `DIR` that holds related repositories and their knowledge base")
	f.BoolVar(&in.strict, "strict", false, "Exit with 5 when the change was not fully checked")
	f.BoolFunc("quick", "A faster, cheaper review that looks no other code up", chooses(&o.Depth, schema.QuickDepth))
	f.BoolFunc("thorough", "A panel of specialists and a checklist, at several times the cost", chooses(&o.Depth, schema.ThoroughDepth))
	f.Var(oneOf(&o.Depth, schema.Depths...), "depth", "The `DEPTH`, whatever the settings say: quick, default or thorough")
	f.StringArrayVar(&o.Context, "context", nil, "Show reviewers a `FILE`, such as a log or a design note (repeatable)")
	f.Var(issues{&o.Issues}, "issue", "Check the change against the criteria of issue `N` (repeatable)")
	f.StringArrayVar(&o.Criteria, "criteria", nil, "Check the change against each list item of `FILE` (repeatable)")
	f.StringArrayVar(&o.Lint, "lint", nil, "Add a linter's results from a `SARIF` file (repeatable)")
	f.BoolVar(&o.Gates, "gates", false, "Also check the change against its plan and the architecture")
	f.StringVar(&o.Plan, "plan", "", "The plan to check it against, a `FILE`")
	f.StringVar(&o.Architecture, "architecture", "", "The architecture's invariants, a `FILE`")
	f.BoolVar(&o.Fresh, "fresh", false, "Ask the models again, though their answers are saved")
	f.BoolVar(&o.Worktree, "worktree", false, "Leave a checkout of the head to look at")
	f.BoolVar(&o.NoModel, "no-model", false, "Run only the built-in checks, which need no model")
	f.BoolVar(&o.DryRun, "dry-run", false, "Show the plan and its cost; call no model")
	f.BoolVarP(&o.Yes, "yes", "y", false, "Accept each question's default, and review a very large change")
}}

var postFlags = flagGroup{"GITHUB", func(f *pflag.FlagSet, in *invocation) {
	f.BoolVar(&in.options.Post, "post", false, "Submit the result as a review of the pull request")
	f.BoolVar(&in.options.Comment, "comment", false, "Post it as a comment, which neither approves nor blocks")
	f.BoolVar(&in.options.Pending, "pending", false, "Leave it as your draft review, to edit on GitHub")
	f.BoolVar(&in.options.Triage, "triage", false, "Keep, drop or edit each problem first (with -v, minor notes too)")
	f.BoolVar(&in.options.Ready, "ready", false, "Mark the pull request ready if it passes (implies --gates --post)")
}}

var outputFlags = flagGroup{"OUTPUT", func(f *pflag.FlagSet, in *invocation) {
	o := &in.output
	f.BoolVar(&o.json, "json", false, "Print the review as JSON")
	f.StringVarP(&o.jq, "jq", "q", "", "Filter that JSON with a jq `EXPR`")
	f.Var(oneOf(&o.format, "markdown", "sarif", "quickfix", "agent"), "format", "Print the review as `FORMAT`: markdown, sarif, quickfix (for an editor) or agent (for a coding agent)")
	f.BoolVarP(&o.verbose, "verbose", "v", false, "Also show evidence, minor notes and run details")
	f.BoolVar(&in.version, "version", false, "Print the version")
}}

// chooses is a switch that stands for one value of a choice.
func chooses[T any](into *T, value T) func(string) error {
	return func(written string) error {
		on, err := strconv.ParseBool(written)
		if on {
			*into = value
		}
		return err
	}
}

// phrases is a repeatable flag whose values may also be separated by semicolons.
type phrases struct{ into *[]string }

func (p phrases) Type() string   { return "text" }
func (p phrases) String() string { return strings.Join(*p.into, "; ") }

func (p phrases) Set(value string) error {
	for phrase := range strings.SplitSeq(value, ";") {
		if phrase = strings.TrimSpace(phrase); phrase != "" {
			*p.into = append(*p.into, phrase)
		}
	}
	return nil
}

// issues is a repeatable flag of issue numbers.
type issues struct{ into *[]int }

func (i issues) Type() string   { return "number" }
func (i issues) String() string { return strings.Trim(fmt.Sprint(*i.into), "[]") }

func (i issues) Set(value string) error {
	for word := range strings.SplitSeq(value, ",") {
		number, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(word), "#"), 10, 32)
		if err != nil || number < 1 {
			return errors.New("give the number of an issue in this repository, such as 12")
		}
		*i.into = append(*i.into, int(number))
	}
	return nil
}

// choice is a flag with a closed list of values.
type choice[T ~string] struct {
	into    *T
	allowed []T
}

func oneOf[T ~string](into *T, allowed ...T) choice[T] { return choice[T]{into, allowed} }

func (c choice[T]) Type() string   { return "string" }
func (c choice[T]) String() string { return string(*c.into) }

func (c choice[T]) Set(value string) error {
	if *c.into = T(strings.ToLower(value)); slices.Contains(c.allowed, *c.into) {
		return nil
	}
	var names []string
	for _, name := range c.allowed {
		names = append(names, string(name))
	}
	return fmt.Errorf("use one of %s", strings.Join(names, ", "))
}
