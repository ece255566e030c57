package setup

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"strings"

	"gh-review/phases/internal/config"
	"gh-review/phases/internal/llm"
	"gh-review/schema"
)

// ask puts each question that no flag has answered.
func (w *wizard) ask(detected []string) (err error) {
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
	return w.askModels()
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
		w.console.Warn("No built-in pack for " + schema.Enumerate(others) + ". The packs are:")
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

func (w *wizard) askModels() (err error) {
	saved := w.user.Models
	choice := w.Models
	if choice == (llm.Choice{}) {
		if choice, err = w.chooseModels(); err != nil || choice == (llm.Choice{}) {
			return err
		}
	}
	choice = choice.Over(llm.Choice{Model: saved.Model, Second: saved.SecondModel, Adjudicator: saved.Adjudicator}, func(string) string { return "" })
	w.user.Models = schema.ModelNames{Model: choice.Model, SecondModel: choice.Second, Adjudicator: choice.Adjudicator}
	if _, err = llm.Resolve(choice, os.Getenv); errors.Is(err, llm.ErrKey) {
		w.console.Warn(err.Error())
		return nil
	}
	return err
}

// chooseModels returns an empty choice to leave things as they are.
func (w *wizard) chooseModels() (choice llm.Choice, err error) {
	saved := w.user.Models
	inForce := llm.Choice{}.Over(llm.Choice{Model: saved.Model, Second: saved.SecondModel, Adjudicator: saved.Adjudicator}, os.Getenv)
	keep := "Keep these"
	roles, err := llm.Resolve(inForce, os.Getenv)
	if errors.Is(err, llm.ErrNoModel) {
		w.console.Warn("No key in ANTHROPIC_API_KEY, OPENAI_API_KEY or OPENROUTER_API_KEY.")
		keep = "Decide later"
	} else if err != nil {
		w.console.Warn(err.Error())
	} else {
		models := roles.Describe()
		w.console.Info("Reviewers: " + strings.Join(slices.Compact([]string{models.First, models.Second}), ", "))
		w.console.Info("Adjudicator: " + models.Adjudicator)
	}
	if picked, err := w.console.Select("Models:", []string{keep, "Name them now"}, 0); picked == 0 || err != nil {
		return choice, err
	}
	if choice.Model, err = w.console.Input("First reviewer (provider:name):", inForce.Model); err != nil {
		return choice, err
	}
	if choice.Second, err = w.console.Input("Second reviewer:", cmp.Or(inForce.Second, choice.Model)); err != nil {
		return choice, err
	}
	choice.Adjudicator, err = w.console.Input("Adjudicator:", cmp.Or(inForce.Adjudicator, choice.Model))
	return choice, err
}
