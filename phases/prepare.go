package phases

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"gh-review/phases/gather"
	"gh-review/phases/internal/compose"
	"gh-review/phases/internal/diff"
	"gh-review/phases/internal/history"
	"gh-review/phases/internal/lookup"
	"gh-review/phases/internal/secret"
	"gh-review/phases/internal/work"
	"gh-review/phases/plan"
	"gh-review/phases/refine"
	"gh-review/phases/reproduce"
	"gh-review/phases/settings"
	"gh-review/phases/trace"
	"gh-review/schema"
)

// prepared is a change with all that can be known of it without a model.
type prepared struct {
	settings.Settings
	target
	judged // by the mechanical checks and earlier reviews alone

	config    gather.Config
	threshold schema.Severity
	stack     []string
	head      *diff.Snapshot
	lookUps   *lookup.Server
	runner    *reproduce.Runner // nil without --reproduce
	private   secret.Private
	inputs    string // a hash of all that the findings depend on, apart from earlier reviews
	basis     int    // the stored review that this one re-checks, counted from 1
	tooLarge  bool   // and nobody agreed to go on
}

// parts is what the phases of prepare made.
type parts struct {
	change    work.Change
	head      *diff.Snapshot
	config    gather.Config
	depth     work.Depth
	standards gather.Standards
	traced    trace.Result
	chunks    []schema.Chunk
	measured  []work.Sighting
}

// assemble puts the parts together, with the flags laid over the repository's settings.
func assemble(s settings.Settings, t target, p parts) prepared {
	asked := t.asked()
	c := prepared{
		Settings: s, target: t, config: p.config, stack: p.standards.Stack.Names, head: p.head,
		threshold: cmp.Or(s.Threshold, p.config.Threshold, schema.Critical),
		lookUps:   lookup.New(p.change, p.head),
	}
	c.dossier = work.Dossier{
		Depth: p.depth, Today: time.Now().Format(time.DateOnly),
		Change: p.change, Chunks: p.chunks, Trace: p.traced.Trace, Request: asked.Request, Context: t.context,
		Rules: p.standards.Rules, Versions: p.standards.Stack.Versions,
		Focus:      work.Union(p.config.Focus, s.Focus),
		Exceptions: work.Union(p.config.Exceptions, s.Exceptions),
		Hints:      slices.DeleteFunc(slices.Clone(p.measured), func(s work.Sighting) bool { return !work.IsSizeHint(s.Evidence) }),
	}
	c.dossier.Request.Bar = p.config.QualityBar
	c.sightings = slices.Concat(p.measured, p.traced.Sightings)
	c.gaps = slices.Concat(plan.Gaps(p.change.Files), p.traced.Gaps, asked.Gaps)
	c.notes = work.Union(p.config.Warnings, asked.Notes, p.standards.Notes)
	c.inputs = fingerprint(c)
	return c
}

func fingerprint(c prepared) string {
	d := c.dossier
	parts := []string{
		compose.Version(), string(d.Depth.Name), c.Roles.Adjudicator.Identity(), string(c.threshold), d.Change.Title, d.Change.Description,
		fmt.Sprint(d.Request.Departures, c.sightings, c.gaps, c.Scope.Paths),
	}
	for _, call := range certainCalls(c) {
		parts = append(parts, call.Key())
	}
	return schema.Hash(append(parts, reproduce.Inputs(c.Reproduce, c.config.TestCommand)...)...)
}

func (c prepared) question() history.Question {
	onlyPosts := c.WhyNoModel != nil && (c.Post || c.Pending)
	return history.Question{Subject: c.Subject, Inputs: c.inputs, AnyInputs: onlyPosts, Fresh: c.Fresh}
}

func (c prepared) mayAskModels() bool { return c.HasModels() && !c.tooLarge }

// withHistory adds what earlier reviews, and people, have said.
func withHistory(ctx context.Context, c prepared) (_ prepared, err error) {
	if !c.isBlind {
		posted := c.posted()
		c.gaps, c.notes = slices.Concat(c.gaps, posted.gaps), slices.Concat(c.notes, posted.notes)
		c.dossier.Discussion = posted.discussion
		c.dossier.Earlier, c.basis = history.Earlier(c.log.Journal(), c.question(), posted.Earlier)
		if c.dossier.Memories, err = c.memory.Recall(); err != nil {
			return c, err
		}
		c.dossier.Memories = history.WithDecisions(c.dossier.Memories, posted.Decisions)
	}
	if c.mayAskModels() {
		c.dossier.Recollections = c.memory.AskBrain(ctx, c.dossier.Reviewed())
	}
	c.private = secret.PrivateText(c.dossier)
	files, err := c.head.Files(ctx, c.dossier.Change, refine.PathsOf(c.dossier.Earlier.Standing))
	if err != nil {
		return c, err
	}
	c.dossier.Earlier.Untouched = c.Untouched(ctx, c.dossier.Earlier.Head, c.recheck(c.judged).Unquoted())
	c.dossier.Earlier.Standing = refine.Relocate(c.dossier, files, reproduce.Outdated(c.dossier.Earlier.Standing))
	c.dossier.Earlier.Standing = refine.Dismiss(c.dossier.Earlier.Standing, c.dossier.Memories, c.threshold)
	c.judged, err = refined(ctx, c, c.judged)
	return c, cmp.Or(ctx.Err(), err)
}

// announce gives the warnings about settings, and leaves in the store what the journal cannot give:
// the names of the change's branch, and a checkout if one is wanted.
func announce(ctx context.Context, c prepared) error {
	for _, warning := range c.config.Warnings {
		c.Console.Warn(warning)
	}
	if c.OnlyReads() && !c.Worktree {
		return nil // it holds no lock
	}
	if err := c.log.Target.NoteBranch(c.BranchNames()); err != nil || !c.Worktree {
		return err
	}
	c.CheckOut(ctx, c.log.Target.Worktree(), c.Console)
	return ctx.Err()
}

// agreeOnSize returns the change as the user wants it reviewed.
func agreeOnSize(ctx context.Context, c prepared) (prepared, error) {
	if !plan.Oversize(c.dossier.Chunks) || c.Yes || c.DryRun || !c.mayAskModels() {
		return c, nil
	}
	agreed, err := plan.Agree(c.Console, c.dossier.Chunks, len(certainCalls(c)))
	if err != nil || !agreed.Narrowed {
		c.tooLarge = len(agreed.Gaps) > 0
		c.gaps = slices.Concat(c.gaps, agreed.Gaps)
		return c, err
	}
	narrowed := c.Settings
	narrowed.Scope.Paths = agreed.Paths
	if c, err = prepare(ctx, narrowed, c.target); err != nil {
		return c, err
	}
	return agreeOnSize(ctx, c)
}

// replay returns the stored review if it answers this run.
func replay(c prepared) (schema.Record, bool) {
	record, found := c.log.Replay(c.question())
	if !found || c.OnlyReads() || c.runner != nil && c.HasModels() && reproduce.WorthRetrying(record.Review) {
		return schema.Record{}, false
	}
	if !c.isFixBranch {
		c.Console.Info("This revision was reviewed already. Use --fresh to ask the models again.")
	}
	record.Review = gather.WithCurrentChecks(record.Review, c.dossier.Discussion, c.Console.Info)
	record.Review.Artifacts = c.log.Target.Dir
	return record, true
}
