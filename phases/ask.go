package phases

import (
	"context"

	"gh-review/phases/ask"
	"gh-review/phases/internal/ui"
	"gh-review/phases/refine"
	"gh-review/schema"
)

// Ask answers a question about a change, and about its stored finding if id is not empty.
func Ask(ctx context.Context, options Options, question, id string, console *ui.Console) (schema.Asked, error) {
	options.DryRun = true // no review is made, so it takes no lock and adds nothing to the journal
	c, err := settleAndStart(ctx, options, console)
	if err != nil {
		return schema.Asked{}, err
	}
	defer c.log.Close()
	if id == "" {
		return c.answer(ctx, question, nil)
	}
	finding, err := ask.Finding(c.log.Journal(), c.dossier.Earlier, id)
	if err != nil {
		return schema.Asked{}, err
	}
	files, err := c.head.Files(ctx, c.dossier.Change, []string{finding.Path})
	if err != nil {
		return schema.Asked{}, err
	}
	return c.answer(ctx, question, &refine.Relocate(c.dossier, files, []schema.Finding{finding})[0])
}

func (c prepared) answer(ctx context.Context, question string, finding *schema.Finding) (schema.Asked, error) {
	if c.noModel != nil {
		return schema.Asked{}, c.noModel
	}
	c.console.Step("Answering")
	answerer := ask.Answerer{Client: c.client, Model: c.roles.First, Dossier: c.dossier, Head: c.head, Private: c.private, Warn: c.console.Warn}
	return answerer.Answer(ctx, question, finding)
}
