package setup

import (
	"context"
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"

	"gh-review/phases/internal/config"
	"gh-review/phases/internal/ui"
)

const workflowFile = ".github/workflows/review.yml"

//go:embed workflow.yml
var workflowTemplate string

// Workflow writes the GitHub Actions workflow of the repository in the current folder.
func Workflow(ctx context.Context, options Options, console *ui.Console) error {
	repo, err := currentClone(ctx)
	if err != nil {
		return err
	}
	pinned, err := findRelease(options.Extension)
	if err != nil {
		return err
	}
	text := strings.NewReplacer("EXTENSION_REPOSITORY", pinned.repository, "EXTENSION_VERSION", pinned.version).Replace(workflowTemplate)
	path := filepath.Join(repo.Root, workflowFile)
	old, err := config.ReadFile(path)
	if err != nil {
		return err
	}
	writes := old != text
	if writes && old != "" && !options.Force {
		if !options.Asks {
			return fmt.Errorf("%s exists, so nothing was written: add --force to replace it", workflowFile)
		}
		if writes, err = console.Confirm("Replace "+workflowFile+"?", false); err != nil {
			return err
		}
	}
	if !writes {
		console.Info(workflowFile + " is unchanged.")
		return nil
	}
	if err := writeFile(path, text); err != nil {
		return err
	}
	console.Success(fmt.Sprintf("Wrote %s, which installs %s %s", workflowFile, pinned.repository, pinned.version))
	console.Info("Next: gh secret set ANTHROPIC_API_KEY (or OPENAI_API_KEY, OPENROUTER_API_KEY)")
	console.Info("It runs once it is on the default branch.")
	return nil
}
