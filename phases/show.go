package phases

import (
	"context"

	"gh-review/phases/internal/ui"
	"gh-review/phases/scope"
	"gh-review/schema"
)

// Show returns a change's newest stored review, if there is one. It uses no network.
func Show(ctx context.Context, request scope.Request, console *ui.Console) (review schema.Review, found bool, err error) {
	targets, err := scope.Stored(ctx, request)
	if err != nil {
		return review, false, err
	}
	var newest schema.Event
	for _, target := range targets {
		journal, err := readJournal(target, console)
		if err != nil {
			return review, false, err
		}
		var last schema.Event
		for _, event := range journal {
			if event.Reviewed != nil {
				last = event
			}
		}
		if last.Reviewed != nil && (!found || last.Time.After(newest.Time)) {
			newest, review, found = last, last.Reviewed.Review, true
			review.Artifacts = target.Dir // the store may have moved
		}
	}
	return review, found, nil
}
