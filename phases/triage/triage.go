// Package triage lets a person go through the findings, and sign only what they believe.
package triage

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"gh-review/phases/internal/render"
	"gh-review/phases/internal/secret"
	"gh-review/phases/internal/ui"
	"gh-review/schema"
)

// Pending returns the standing findings that nobody has decided on.
func Pending(review schema.Review) []schema.Finding {
	return slices.DeleteFunc(slices.Clone(review.Findings), func(f schema.Finding) bool { return !f.Stands() || f.Triage.Decided })
}

const (
	keep = iota
	drop
	regrade
	edit
	quit
)

// Decide shows one finding and asks until it is kept or dropped. Each change
// goes to save at once, so that quitting loses none. Quitting is ui.ErrCancelled.
func Decide(ctx context.Context, console *ui.Console, f schema.Finding, position string, save func(schema.Finding) error) error {
	for !f.Triage.Decided {
		width, color := console.Style()
		console.Show(render.Finding(f, render.Style{Width: width, Color: color}))
		choice, err := console.Select("Finding "+position, []string{"Keep", "Drop", "Regrade", "Edit in your editor", "Quit"}, keep)
		if err != nil {
			return err
		}
		switch choice {
		case keep:
			f.Triage.Decided = true
		case drop:
			f, err = dropped(console, f)
		case regrade:
			f, err = regraded(console, f)
		case edit:
			f = edited(ctx, console, f)
		case quit:
			err = ui.ErrCancelled
		}
		if err == nil {
			err = save(f)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func dropped(console *ui.Console, f schema.Finding) (schema.Finding, error) {
	reason, err := console.Input("Why? Later reviews will remember:", "")
	f.Ruling, f.Reason = schema.Rejected, cmp.Or(secret.Mask(strings.TrimSpace(reason)), "No reason was given.")
	f.Triage.Decided, f.Triage.Dropped = true, true
	return f, err
}

func regraded(console *ui.Console, f schema.Finding) (schema.Finding, error) {
	var grades []string
	for _, severity := range schema.Severities {
		grades = append(grades, fmt.Sprint(severity))
	}
	choice, err := console.Select("Severity", grades, f.Severity.Rank())
	if grade := schema.Severities[choice]; err == nil && (grade != f.Severity || f.Ruling == schema.Uncertain) {
		// A person who grades a finding believes it.
		f.Severity, f.Ruling, f.Triage.Regraded = grade, schema.Confirmed, true
	}
	return f, err
}
