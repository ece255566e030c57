package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"gh-review/schema"
)

// Target is the folder of one pull request, branch, commit or piece of uncommitted work.
type Target struct {
	Dir string
}

// Open returns a subject's folder. clone identifies the repository of a local scope.
func Open(subject schema.Subject, clone string) Target {
	return Target{Dir: filepath.Join(Root(), targetDir(subject, clone))}
}

// Save writes a review and its report.
func (t Target) Save(review schema.Review, report string) error {
	data, err := schema.Marshal(review)
	if err != nil {
		return err
	}
	subject := review.Subject
	reportName := fmt.Sprintf("%s_%s_%s.md", subject.Mode, fileName(subject.Name), time.Now().Format(time.DateOnly))
	if err := writeFile(filepath.Join(t.Dir, "review.json"), data); err != nil {
		return err
	}
	return writeFile(filepath.Join(t.Dir, reportName), []byte(report))
}

// writeFile replaces a file in one step, so that a crash or a full disk leaves the old one whole.
func writeFile(path string, data []byte) error {
	if err := replace(path, data); err != nil {
		return fmt.Errorf("cannot write to the store: free some space, or set GH_REVIEW_STATE_DIR to another folder (%w)", err)
	}
	return nil
}

func replace(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(data)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
