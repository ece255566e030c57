package plan

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"gh-review/phases/internal/config"
	"gh-review/phases/internal/diff"
	"gh-review/phases/internal/english"
	"gh-review/phases/internal/filetype"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Skip marks the files that no reviewer needs to read. What counts as generated
// comes from the base, so that a change cannot excuse its own files.
func Skip(ctx context.Context, base *diff.Snapshot, files []work.File, ignore []schema.Glob) ([]work.File, error) {
	generated, err := generatedByAttribute(ctx, base, files)
	return skipByName(skipIgnored(files, ignore), generated), err
}

func skipIgnored(files []work.File, ignore []schema.Glob) []work.File {
	files = slices.Clone(files)
	for i, file := range files {
		if config.Matches(ignore, file.Path) && config.Matches(ignore, file.OldPath) && !steersReviews(file) {
			files[i].Skipped = schema.SkipIgnored
		}
	}
	return files
}

func steersReviews(file work.File) bool {
	return config.Governs(file.Path) || config.Governs(file.OldPath)
}

func skipByName(files []work.File, generated map[string]bool) []work.File {
	reasons := make([]schema.Skip, len(files))
	otherText := false
	for i, file := range files {
		reasons[i] = machineWritten(file, generated)
		otherText = otherText || file.Skipped == "" && reasons[i] == ""
	}
	files = slices.Clone(files)
	for i, file := range files {
		// When machines wrote all the text that changed, that text is the change.
		if reasons[i] != "" && (file.Skipped == "" && otherText || file.Skipped.TooMuchText()) {
			files[i].Skipped = reasons[i]
		}
	}
	return files
}

func machineWritten(file work.File, generated map[string]bool) schema.Skip {
	// Both names must qualify, or a rename would take a file out of review.
	both := func(is func(string) bool) bool { return is(file.Path) && is(file.OldPath) }
	switch {
	case steersReviews(file):
		return ""
	case both(filetype.IsVendored):
		return schema.SkipVendored
	case both(filetype.IsLock):
		return schema.SkipLock
	case both(func(name string) bool { return generated[name] || filetype.IsGenerated(name) }):
		return schema.SkipGenerated
	}
	return ""
}

func generatedByAttribute(ctx context.Context, base *diff.Snapshot, files []work.File) (map[string]bool, error) {
	const attribute = "linguist-generated"
	var attributeFiles, paths []string
	for _, entry := range base.Entries {
		if path.Base(entry.Path) == ".gitattributes" {
			attributeFiles = append(attributeFiles, entry.Path)
		}
	}
	texts, err := base.Read(ctx, attributeFiles...)
	if err != nil || !slices.ContainsFunc(attributeFiles, func(name string) bool { return strings.Contains(texts[name], attribute) }) {
		return nil, err
	}
	for _, file := range files {
		paths = append(paths, file.Path, file.OldPath)
	}
	return base.Repo.WithAttribute(ctx, base.Revision, attribute, paths)
}

// Gaps reports the skipped files that a verdict must not pass over in silence.
func Gaps(files []work.File) []schema.Gap {
	type cause struct {
		kind schema.GapKind
		skip schema.Skip
	}
	var causes []cause
	paths := map[cause][]string{}
	for _, file := range files {
		if c := (cause{gapKind(file), file.Skipped}); c.kind != "" {
			if paths[c] = append(paths[c], file.Path); len(paths[c]) == 1 {
				causes = append(causes, c)
			}
		}
	}
	var gaps []schema.Gap
	for _, c := range causes {
		gaps = append(gaps, schema.Gap{Kind: c.kind, Detail: fmt.Sprintf("Not read (%s): %s.", c.skip, english.Enumerate(paths[c]))})
	}
	return gaps
}

func gapKind(file work.File) schema.GapKind {
	switch file.Skipped {
	case schema.SkipOutOfScope:
		return schema.ScopeNarrowed
	case schema.SkipVendored, schema.SkipExecutable, schema.SkipSubmodule, schema.SkipNowBinary:
		return schema.ChangedUnseen
	case schema.SkipLFS:
		if filetype.IsSource(file.Path) || filetype.IsProgram(file.Path) {
			return schema.ChangedUnseen
		}
		return ""
	case schema.SkipTooLarge, schema.SkipLongLine:
		if file.Status == schema.Deleted || filetype.IsData(file.Path) || filetype.IsProse(file.Path) {
			return schema.ChangedUnseen
		}
		return schema.FileUnread
	default:
		return ""
	}
}
