package history

import (
	"context"
	"slices"

	"gh-review/phases/internal/brain"
	"gh-review/phases/internal/store"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Memory is what a repository's reviews leave for each other, as one target sees it.
type Memory struct {
	Target store.Target
	Source string // what the target is called in the memories that it leaves
	// BrainDir is the work tree to ask nano-brain about, or "".
	BrainDir string
	Warn     func(text string)
}

// Recall returns what other targets found, and all that a person dropped.
func (m Memory) Recall() ([]schema.Memory, error) {
	memories, err := m.Target.Memories()
	return slices.DeleteFunc(memories, func(memory schema.Memory) bool {
		return memory.Source == m.Source && memory.Fate != schema.WasDropped
	}), err
}

// AskBrain returns what nano-brain knows of some files. A failure is only a warning.
func (m Memory) AskBrain(ctx context.Context, files []work.File) []string {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	notes, err := brain.Recall(ctx, m.BrainDir, paths)
	if err != nil {
		m.Warn(err.Error())
	}
	return notes
}

// AddReview remembers a new review's confirmed findings.
func (m Memory) AddReview(ctx context.Context, review schema.Review) error {
	if err := brain.Remember(ctx, m.BrainDir, review); err != nil {
		m.Warn(err.Error())
	}
	confirmed := slices.DeleteFunc(slices.Clone(review.Findings), func(f schema.Finding) bool {
		return f.Ruling != schema.Confirmed || !f.Serious() || f.Mechanical()
	})
	return m.Add(schema.WasConfirmed, confirmed...)
}

// Add records the fate of each finding once.
func (m Memory) Add(fate schema.MemoryFate, findings ...schema.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	memories, err := m.Target.Memories()
	if err != nil {
		return err
	}
	known := map[string]bool{}
	for _, memory := range memories {
		if memory.Source == m.Source && memory.Fate == fate {
			known[memory.Finding.ID] = true
		}
	}
	for _, f := range findings {
		if known[f.ID] {
			continue
		}
		known[f.ID] = true
		memory := schema.Memory{Source: m.Source, Fate: fate, Finding: f}
		if fate == schema.WasDropped {
			memory.Reason = f.Reason
		}
		if err := m.Target.Remember(memory); err != nil {
			return err
		}
	}
	return nil
}
