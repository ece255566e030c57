package setup

import (
	"cmp"
	"context"
	"strings"

	"gh-review/phases/internal/config"
	"gh-review/phases/internal/english"
)

// ask puts each question that no flag has answered.
func (w *wizard) ask(ctx context.Context, detected []string) (err error) {
	w.console.Info("Detected stack: " + cmp.Or(strings.Join(detected, ", "), None))
	if err := w.askStack(detected); err != nil {
		return err
	}
	if err := w.askKnowledgeBase(); err != nil {
		return err
	}
	if w.repo.Focus, err = w.askList("Standing focus (split on ;):", "; ", w.Focus, w.repo.Focus); err != nil {
		return err
	}
	if w.repo.Exceptions, err = w.askList("Do not remark on (split on ;):", "; ", w.Exceptions, w.repo.Exceptions); err != nil {
		return err
	}
	if err := w.askTestCommand(); err != nil {
		return err
	}
	return w.askModels(ctx)
}

func (w *wizard) askList(question, separator string, given, proposed []string) ([]string, error) {
	if given == nil {
		shown := cmp.Or(strings.Join(proposed, separator), None)
		answer, err := w.console.Input(question, shown)
		if err != nil || answer == shown {
			return proposed, err
		}
		given = strings.Split(answer, strings.TrimSpace(separator))
	}
	items := []string{}
	for _, item := range given {
		if item = strings.TrimSpace(item); item != "" && !strings.EqualFold(item, None) {
			items = append(items, item)
		}
	}
	return items, nil
}

func (w *wizard) askStack(detected []string) error {
	proposed := w.repo.Stack
	if proposed == nil && len(detected) > 0 {
		proposed = detected
	}
	names, err := w.askList("Stack:", ", ", w.Stack, proposed)
	w.repo.Stack = config.StackNames(names)
	if others := config.WithoutPack(w.repo.Stack); err == nil && len(others) > 0 {
		w.console.Warn("No built-in pack for " + english.Enumerate(others) + ". The packs are:")
		w.console.Info("  " + strings.Join(config.Packs, " "))
	}
	return err
}

func (w *wizard) askKnowledgeBase() (err error) {
	w.repo.Agents = cmp.Or(w.Agents, w.repo.Agents)
	answer := w.Workspace
	if answer == "" {
		answer, err = w.console.Input("Folder of related repositories:", cmp.Or(w.user.Workspace, nearbyWorkspace(w.root), None))
	}
	switch answer = strings.TrimSpace(answer); {
	case err != nil:
		return err
	case strings.EqualFold(answer, None):
		w.user.Workspace = ""
	case answer != w.user.Workspace:
		if w.user.Workspace, err = config.Workspace(answer, w.user); err != nil {
			return err
		}
	}
	if w.user.Workspace == "" || w.Agents != nil {
		return nil
	}
	use, err := w.console.Confirm("Read its knowledge base (AGENTS.md, .agents/)?", w.repo.UsesKnowledgeBase())
	if use != w.repo.UsesKnowledgeBase() {
		w.repo.Agents = &use
	}
	return err
}
