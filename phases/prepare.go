package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"gh-review/phases/gather"
	"gh-review/phases/internal/config"
	"gh-review/phases/internal/diff"
	"gh-review/phases/internal/english"
	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/store"
	"gh-review/phases/internal/ui"
	"gh-review/phases/internal/work"
	"gh-review/phases/mechanical"
	"gh-review/phases/plan"
	"gh-review/phases/scope"
	"gh-review/phases/trace"
	"gh-review/schema"
)

// run carries each phase's output to the next. The phases themselves never see it.
type run struct {
	Options
	console            *ui.Console
	client             *llm.Client
	roles              llm.Roles
	noModel            error // why there are no roles
	pinned             scope.Pinned
	store              store.Target
	lint               []mechanical.LintResult
	asked              *gather.Asked
	posted             *onGitHub
	plan, architecture string

	unlock   func()
	replies  store.Target // where model replies are kept
	memoryOf store.Target // whose repository's memory applies
	offshoot bool         // it reviews the fix branch, and leaves nothing to remember
	blind    bool         // it is told of no earlier review
	journal  work.Journal
	memories []schema.Memory
	useBrain bool
	inputs   string // the fingerprint
	basis    int    // the stored review that this one re-checks, counted from 1

	workspace string // an absolute folder, or empty
	settings  config.Settings
	stack     []string

	head, base *diff.Snapshot
	dossier    work.Dossier
	tooLarge   bool // and nobody agreed to go on

	brief     schema.Brief
	sightings []work.Sighting
	items     []schema.Item
	findings  []schema.Finding
	fixed     []schema.Finding
	gaps      []schema.Gap
	notes     []string
}

// start pins the change and chooses the models.
func start(ctx context.Context, options Options, console *ui.Console) (*run, error) {
	options.Limits.Observer = console
	r := &run{Options: options, console: console, unlock: func() {}, client: llm.NewClient(options.Limits)}
	if options.Triage && !console.Interactive() {
		return nil, errors.New("--triage asks you about each finding, so it needs a terminal: run it in one, or use --post or --pending")
	}
	err := r.takeUserConfig()
	if err != nil {
		return nil, err
	}
	if r.plan, err = readDocument("plan", options.Plan); err != nil {
		return nil, err
	}
	if r.architecture, err = readDocument("architecture", options.Architecture); err != nil {
		return nil, err
	}
	if r.pinned, err = scope.Pin(ctx, options.Scope, console); err != nil {
		return nil, err
	}
	if (options.Post || options.Pending) && r.pinned.PullRequest == nil {
		return nil, errors.New("--post or --pending needs a pull request, and this branch has none that gh can see: check `gh auth status`, or open one with `gh pr create`")
	}
	if r.lint, err = mechanical.ReadLint(options.Lint, r.pinned.Repo.Root); err != nil {
		return nil, err
	}
	if r.store, err = store.Open(r.pinned.Subject, r.pinned.Repo.CommonDir); err != nil {
		return nil, err
	}
	r.replies, r.memoryOf = r.store, r.store
	return r, r.openStore(ctx)
}

// prepare does all that needs no model.
func (r *run) prepare(ctx context.Context) error {
	var change work.Change
	reads, reading := errgroup.WithContext(ctx)
	reads.Go(func() (err error) { change, err = r.pinned.Load(reading, r.Scope.Paths); return err })
	reads.Go(func() (err error) {
		r.head, err = diff.NewSnapshot(reading, r.pinned.Repo, r.pinned.Subject.Head)
		return err
	})
	reads.Go(func() (err error) {
		r.base, err = diff.NewSnapshot(reading, r.pinned.Repo, r.pinned.Subject.Base)
		return err
	})
	reads.Go(func() error { return r.gatherRequest(reading) })
	reads.Go(func() error { r.readGitHub(reading); return nil })
	err := reads.Wait()
	if err != nil {
		return err
	}
	if err := r.configure(ctx, change); err != nil {
		return err
	}
	if change.Files, err = plan.Skip(ctx, r.base, change.Files, r.settings.Ignore); err != nil {
		return err
	}
	change.Files = trace.Survey(change.Files)
	r.dossier = work.Dossier{Change: change, Focus: r.Focus, Exceptions: r.Exceptions}
	r.takeRequest()
	if err := r.gatherRules(ctx); err != nil {
		return err
	}
	traced := trace.Run(ctx, trace.Input{Change: change, Head: r.head, Workspace: r.workspace})
	r.dossier.Trace = traced.Trace
	r.dossier.Chunks = plan.Chunks(r.dossier, r.owners())
	r.gaps = slices.Concat(plan.Gaps(change.Files), traced.Gaps, r.asked.Gaps)
	r.sightings = append(mechanical.Check(change.Files, mechanical.Options{Lint: r.lint, StrictSize: r.settings.QualityBar.SizeLimits}), traced.Sightings...)
	r.dossier.Hints = slices.DeleteFunc(slices.Clone(r.sightings), func(s work.Sighting) bool { return !mechanical.IsSizeHint(s) })
	r.inputs = r.fingerprint()
	if err := r.takeHistory(ctx); err != nil {
		return err
	}
	return cmp.Or(ctx.Err(), r.refine(ctx))
}

// agreeOnSize shows an oversize plan, and lets the user narrow it or go on.
func (r *run) agreeOnSize(ctx context.Context) error {
	for plan.Oversize(r.dossier.Chunks) && !r.Yes && !r.DryRun && r.mayAskModels() {
		chunks := r.dossier.Chunks
		size := fmt.Sprintf("%s in %s", english.Count(plan.Lines(chunks), "changed line"), english.Count(len(chunks), "chunk"))
		for _, chunk := range chunks {
			r.console.Info(fmt.Sprintf("%s (%s): %s", chunk.ID, english.Count(chunk.Lines, "line"), english.Enumerate(chunk.Files)))
		}
		if !r.console.Interactive() {
			r.tooLarge = true
			r.gaps = append(r.gaps, schema.Gap{Kind: schema.Oversize, Detail: "The plan has " + size + ". Narrow it with --scope, or go on with --yes."})
			return nil
		}
		all := fmt.Sprintf("Review all of it, in waves (%s)", english.Count(len(r.calls()), "call"))
		choice, err := r.console.Select("This is a large change: "+size+".", []string{all, "Narrow it to some paths", "Cancel"}, 0)
		if choice == 0 || err != nil {
			return err
		} else if choice == 2 {
			return ui.ErrCancelled
		}
		paths, err := r.console.Input("Paths to review, separated by spaces:", "")
		if err != nil {
			return err
		}
		r.Scope.Paths = strings.Fields(paths)
		if err := r.prepare(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) mayAskModels() bool { return r.noModel == nil && !r.NoModel && !r.tooLarge }
