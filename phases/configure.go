package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"

	"gh-review/phases/gather"
	"gh-review/phases/internal/compose"
	"gh-review/phases/internal/config"
	"gh-review/phases/internal/english"
	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// takeUserConfig fills in what flags and the environment left open.
func (r *run) takeUserConfig() error {
	user, err := config.LoadUser()
	if err != nil {
		return err
	}
	if r.roles, err = llm.ResolveFor(user, r.Models, os.Getenv); errors.Is(err, llm.ErrNoModel) || errors.Is(err, llm.ErrKey) {
		r.noModel = err
	} else if err != nil {
		return err
	}
	if r.Limits.MaxCost > 0 && r.noModel == nil && !r.NoModel {
		if err := r.roles.CheckPrices(config.UserPath()); err != nil {
			return err
		}
	}
	r.useBrain = user.NanoBrain
	r.workspace, err = config.Workspace(r.Workspace, user)
	return err
}

// ruleTree is where settings and rules come from. Only the user's own work in progress may bring its own.
func (r *run) ruleTree() config.Tree {
	if r.inProgress() {
		return config.Folder(r.pinned.Repo.Root)
	}
	return config.Revision{Snapshot: r.base}
}

func (r *run) inProgress() bool { return r.pinned.Subject.InProgress() }

// configure reads the repository's settings, and lays the flags over them.
func (r *run) configure(ctx context.Context, change work.Change) error {
	settings, err := config.Load(ctx, r.ruleTree())
	if err != nil && !r.inProgress() {
		// The change that mends a broken file must itself be reviewable.
		_, edited := change.File(settings.Source)
		if _, headErr := config.Load(ctx, config.Revision{Snapshot: r.head}); !edited || headErr != nil {
			return fmt.Errorf("on the base (%.7s), %w", r.base.Revision, err)
		}
		r.announce("The defaults apply, because the base's settings are wrong: " + err.Error())
		settings = config.Settings{}
	} else if err != nil {
		return err
	}
	if !r.inProgress() {
		r.notePending(ctx, settings, change)
	}
	r.settings = settings
	r.Threshold = cmp.Or(r.Threshold, settings.Threshold, schema.Critical)
	r.Focus, r.Exceptions = union(settings.Focus, r.Focus), union(settings.Exceptions, r.Exceptions)
	return nil
}

// notePending tells the user about settings and rules that they may believe to be in force.
func (r *run) notePending(ctx context.Context, inForce config.Settings, change work.Change) {
	var edited []string
	for _, file := range change.Files {
		if config.Governs(file.Path) || config.Governs(file.OldPath) {
			edited = append(edited, file.Path)
		}
	}
	if len(edited) > 0 {
		r.announce("Not in force until merged: this change's edit to " + english.Enumerate(edited) + ". Settings and rules come from the base.")
	}
	root := r.pinned.Repo.Root
	if root == "" {
		return
	}
	local, err := config.Load(ctx, config.Folder(root))
	if local.Source != "" && !slices.Contains(edited, local.Source) && (err != nil || !reflect.DeepEqual(local, inForce)) {
		r.announce("Not in force: " + local.Source + " in your work tree differs from the base, which settings come from.")
	}
}

// gatherRules adds to the dossier what its files are judged by.
func (r *run) gatherRules(ctx context.Context) error {
	files := r.dossier.Reviewed()
	stack, err := gather.FindStack(ctx, r.base, r.head, r.settings.Stack, files)
	if err != nil {
		return err
	}
	r.stack, r.dossier.Versions = stack.Names, stack.Versions
	if others := config.WithoutPack(stack.Names); len(others) > 0 && !r.settings.IsFallback() {
		r.notes = union(r.notes, []string{"No built-in pack for " + english.Enumerate(others) + ". The packs are " + strings.Join(config.Packs, ", ") + "."})
	}
	from := gather.Sources{Tree: r.ruleTree(), Settings: r.settings, Workspace: r.workspace, Repo: path.Base(r.pinned.Subject.Repo), Stack: stack}
	r.dossier.Rules, err = gather.Rules(ctx, from, files)
	return err
}

func (r *run) describeRules(into *schema.Run) {
	into.Config, into.Stack = r.settings.Source, r.stack
	into.Versions, into.Rules = r.dossier.Versions, compose.RulesUsed(r.dossier)
}

// announce says something once, now and in the report.
func (r *run) announce(note string) {
	if !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
		r.console.Warn(note)
	}
}

func union(lists ...[]string) []string {
	var all []string
	for _, item := range slices.Concat(lists...) {
		if !slices.Contains(all, item) {
			all = append(all, item)
		}
	}
	return all
}
