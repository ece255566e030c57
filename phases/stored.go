package phases

import (
	"context"

	"gh-review/phases/clean"
	"gh-review/phases/internal/history"
	"gh-review/phases/internal/status"
	"gh-review/phases/internal/store"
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
	return history.Newest(targets, console)
}

// Status holds the stored verdict against the change as it is now.
func Status(ctx context.Context, request scope.Request, strict bool, console *ui.Console) (schema.Closing, error) {
	pinned, err := scope.Pin(ctx, request, console)
	if err != nil {
		return schema.Closing{}, err
	}
	folder, err := pinned.Store()
	if err != nil {
		return schema.Closing{}, err
	}
	log, err := history.Read(folder, console)
	if err != nil {
		return schema.Closing{}, err
	}
	merges, err := pinned.MergesCleanly(ctx)
	if err != nil {
		return schema.Closing{}, err
	}
	closing, err := status.Close(ctx, pinned.Repo, log.Journal(), status.Present{Subject: pinned.Subject, Conflicts: !merges, Strict: strict, Unfinished: log.Unfinished()})
	closing.Artifacts = folder.Dir
	return closing, err
}

// Clean removes the worktrees and caches of one change, or with an empty request those of all.
func Clean(ctx context.Context, request scope.Request, yes bool, console *ui.Console) error {
	everything := request.Target == scope.Target{} && request.Repo == "" && !request.Local()
	targets, err := store.Targets()
	if !everything {
		targets, err = scope.Stored(ctx, request)
	}
	if err != nil {
		return err
	}
	return clean.Run(ctx, targets, clean.Options{AllClones: everything, Yes: yes}, console)
}
