package setup

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"gh-review/phases/internal/llm"
)

// probeTimeout leaves a local server the time to load its model.
const probeTimeout = 2 * time.Minute

// askToProbe settles whether to test. A test may cost money, so only a person or a flag starts one.
func (w *wizard) askToProbe() (bool, error) {
	if w.Test != nil {
		return *w.Test, nil
	}
	if _, err := w.roles(); err == nil && w.Asks {
		return w.console.Confirm("Test the connection (one small call for each model)?", true)
	}
	return false, nil
}

// roles returns the models that were just chosen, or else those in force.
func (w *wizard) roles() (llm.Roles, error) {
	return llm.ResolveFor(w.user, w.chosen, os.Getenv)
}

// probe calls each model once, and says how each did.
func (w *wizard) probe(ctx context.Context) error {
	const nextStep = "your settings are kept, and `gh review setup --yes --test` tests them again"
	roles, err := w.roles()
	if err != nil {
		return fmt.Errorf("%w; %s", err, nextStep)
	}
	models := map[string]llm.Model{}
	for _, m := range slices.AppendSeq([]llm.Model{roles.First, roles.Second, roles.Adjudicator}, maps.Values(roles.Reviewers)) {
		models[m.String()] = m
	}
	client := llm.NewClient(llm.Options{Timeout: probeTimeout})
	var failed []string
	for _, name := range slices.Sorted(maps.Keys(models)) {
		w.console.Step("Testing " + name)
		switch err := client.Probe(ctx, models[name]); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			w.console.Fail(err.Error())
			failed = append(failed, name)
		default:
			w.console.Success(name + " answered")
		}
	}
	if len(failed) > 0 {
		return fmt.Errorf("the test of %s failed: %s", strings.Join(failed, ", "), nextStep)
	}
	return nil
}
