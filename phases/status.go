package phases

import (
	"context"

	"gh-review/phases/internal/english"
	"gh-review/phases/internal/store"
	"gh-review/phases/internal/ui"
	"gh-review/phases/internal/work"
	"gh-review/phases/ledger"
	"gh-review/phases/scope"
	"gh-review/schema"
)

// Status holds the stored verdict against the change as it is now.
func Status(ctx context.Context, request scope.Request, strict bool, console *ui.Console) (schema.Closing, error) {
	pinned, err := scope.Pin(ctx, request, console)
	if err != nil {
		return schema.Closing{}, err
	}
	target, err := store.Open(pinned.Subject, pinned.Repo.CommonDir)
	if err != nil {
		return schema.Closing{}, err
	}
	journal, err := readJournal(target, console)
	if err != nil {
		return schema.Closing{}, err
	}
	merges, err := pinned.MergesCleanly(ctx)
	if err != nil {
		return schema.Closing{}, err
	}
	closing, err := ledger.Close(ctx, pinned.Repo, journal, ledger.Present{Subject: pinned.Subject, Conflicts: !merges, Strict: strict})
	closing.Artifacts = target.Dir
	return closing, err
}

func readJournal(target store.Target, console *ui.Console) (work.Journal, error) {
	journal, damaged, err := target.Journal()
	if damaged > 0 {
		console.Warn("Skipped " + english.Count(damaged, "damaged line") + " of the journal in " + target.Dir + ".")
	}
	return journal, err
}
