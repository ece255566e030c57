package phases

import (
	"cmp"
	"errors"
	"math"
	"os"

	"gh-review/phases/gate"
	"gh-review/phases/internal/config"
	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/ui"
	"gh-review/phases/reproduce"
	"gh-review/phases/scope"
	"gh-review/schema"
)

// Options is what the user asked for.
type Options struct {
	Scope      scope.Request
	Focus      []string
	Exceptions []string
	Threshold  schema.Severity
	Depth      schema.Depth
	Workspace  string
	Models     llm.Choice
	Effort     string
	Limits     llm.Options
	Reproduce  reproduce.Options

	Issues       []int
	Criteria     []string
	Context      []string
	Lint         []string
	Plan         string
	Architecture string

	NoModel bool
	DryRun  bool
	Fresh   bool
	Gates   bool
	Yes     bool

	Post    bool
	Pending bool
	Comment bool
	Triage  bool
	Ready   bool

	Worktree bool
}

// settings is the options with what the environment and the user's file add to them.
type settings struct {
	Options
	console *ui.Console
	client  *llm.Client
	roles   llm.Roles
	noModel error // why there are no roles

	workspace          string // an absolute folder, or empty
	useBrain           bool
	plan, architecture string // the documents' text
}

func settle(options Options, console *ui.Console) (settings, error) {
	if options.Triage && !console.Interactive() {
		return settings{}, errors.New("--triage asks you about each finding, so it needs a terminal: run it in one, or use --post or --pending")
	}
	user, err := config.LoadUser()
	if err := cmp.Or(options.Reproduce.Check(), err); err != nil {
		return settings{}, err
	}
	options.Limits.Observer = console
	s := settings{Options: options, console: console, client: llm.NewClient(options.Limits), useBrain: user.NanoBrain}
	s.roles, err = llm.ResolveFor(user, options.Models, os.Getenv)
	if errors.Is(err, llm.ErrNoModel) || errors.Is(err, llm.ErrKey) {
		s.noModel = err
	} else if err != nil {
		return settings{}, err
	}
	if s.roles, err = s.roles.WithEffort(options.Effort, os.Getenv); err != nil {
		return settings{}, err
	}
	if options.Limits.MaxCost > 0 && s.hasModels() {
		for _, note := range s.roles.PriceNotes(config.UserPath()) {
			console.Warn(note)
		}
	}
	if s.workspace, err = config.Workspace(options.Workspace, user); err != nil {
		return settings{}, err
	}
	if s.plan, err = gate.ReadDocument("plan", options.Plan); err != nil {
		return settings{}, err
	}
	s.architecture, err = gate.ReadDocument("architecture", options.Architecture)
	return s, err
}

// evidenceRoom is the bytes that each kind of evidence may take, so that it cannot crowd the code out of a small model.
func (s settings) evidenceRoom() int {
	if !s.hasModels() {
		return math.MaxInt
	}
	return min(s.roles.First.PromptBytes(), s.roles.Second.PromptBytes(), s.roles.Adjudicator.PromptBytes()) / 6
}

func (s settings) hasModels() bool { return s.noModel == nil && !s.NoModel }

// onlyReads reports whether the run adds nothing to the journal.
func (s settings) onlyReads() bool { return s.DryRun || s.NoModel }
