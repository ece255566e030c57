package phases

import (
	"cmp"
	"context"
	"errors"

	"gh-review/phases/internal/llm"
	"gh-review/phases/reproduce"
	"gh-review/prompts"
)

// withRunner is the only way to a runner, so without the flag nothing of the change can be run.
func withRunner(ctx context.Context, c prepared) (_ prepared, err error) {
	if !c.Reproduce.Enabled && (c.Reproduce.Command != "" || c.Reproduce.Timeout > 0) {
		return c, errors.New("--test-command and --test-timeout need --reproduce")
	}
	if c.Reproduce.Enabled && !c.NoModel {
		c.runner, err = reproduce.NewRunner(ctx, c.Reproduce, c.config.TestCommand, c.head, c.console.Warn)
	}
	return c, err
}

// testInputs is what --reproduce adds to a review's fingerprint.
func testInputs(c prepared) []string {
	if !c.Reproduce.Enabled {
		return nil
	}
	return []string{prompts.Text("reproducer"), prompts.Text("roles/tested"), cmp.Or(c.Reproduce.Command, c.config.TestCommand)}
}

func rerunTests(ctx context.Context, c prepared, client *llm.Client, j judged) (judged, error) {
	if c.runner != nil && len(j.dossier.Earlier.Standing) > 0 {
		c.console.Step("Running the stored tests")
		j.dossier.Earlier.Standing = c.tester(client, j).Rerun(ctx)
	}
	return j, nil
}

func reproduceFindings(ctx context.Context, c prepared, client *llm.Client, j judged) (judged, error) {
	j.findings = reproduce.Inherit(j.findings, j.dossier.Earlier)
	if c.runner != nil && len(j.findings) > 0 {
		c.console.Step("Testing the findings")
		j.findings = c.tester(client, j).Run(ctx, j.findings)
	}
	return j, nil
}

func (c prepared) tester(client *llm.Client, j judged) reproduce.Tester {
	return reproduce.Tester{Runner: c.runner, Client: client, Model: c.roles.First, Dossier: j.dossier, Head: c.head, LookUp: c.lookUps.Serve}
}
