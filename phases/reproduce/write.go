package reproduce

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"gh-review/phases/internal/compose"
	"gh-review/phases/internal/diff"
	"gh-review/phases/internal/filetype"
	"gh-review/phases/internal/llm"
	"gh-review/phases/internal/outline"
	"gh-review/phases/internal/testcommand"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

const (
	aroundFinding = 60
	importLines   = 30
	exampleLines  = 50
)

// write asks for a test. A reply with no path means that the model sees none.
func (t Tester) write(ctx context.Context, f schema.Finding, attempt string) (schema.TestReply, error) {
	change := t.Dossier.Change
	before, err := t.Head.Repo.Entries(ctx, change.Subject.MergeBase)
	if err != nil {
		return schema.TestReply{}, err
	}
	code, err := t.code(ctx, f)
	if err != nil {
		return schema.TestReply{}, err
	}
	example, err := t.example(ctx, f.Path)
	if err != nil {
		return schema.TestReply{}, err
	}
	prompt := compose.Reproduction(t.Dossier, f, code, example, t.Runner.command)
	call := llm.Call{Phase: "reproduce", Chunk: f.ID, Reviewer: attempt, Model: t.Model, Prompt: prompt, LookUp: t.LookUp}
	return llm.Ask(ctx, t.Client, call, func(test schema.TestReply) error {
		if test.Path == "" {
			return nil
		}
		return admit(test, slices.Concat(t.Head.Entries, before), change)
	})
}

// code is a finding's surroundings, and its file's imports.
func (t Tester) code(ctx context.Context, f schema.Finding) ([]compose.Passage, error) {
	file, _ := t.Dossier.Change.File(f.Path)
	line := f.Line
	if f.Side == schema.OldSide {
		line, _ = file.NewLine(line)
	}
	spans := []work.Span{{First: 1, Last: importLines}, work.LineSpan(line).Widen(aroundFinding)}
	if f.Line == 0 {
		spans = append(spans, file.Context...)
	}
	files, err := t.Head.Files(ctx, t.Dossier.Change, []string{f.Path})
	return compose.Passages(files, map[string][]work.Span{f.Path: spans}), err
}

// example picks the test that is most like a test of a file: by its name, and then by its folder.
func (t Tester) example(ctx context.Context, file string) (compose.Example, error) {
	var tests []string
	for _, entry := range t.Head.Entries {
		isOwnTest := filetype.IsTest(entry.Path) && !filetype.IsFixture(entry.Path) && !filetype.IsVendored(entry.Path)
		if isOwnTest && filetype.IsCode(entry.Path) && outline.Family(entry.Path) == outline.Family(file) {
			tests = append(tests, entry.Path)
		}
	}
	if len(tests) == 0 {
		return compose.Example{}, nil
	}
	example := compose.Example{Path: slices.MaxFunc(tests, func(a, b string) int { return cmp.Compare(likeness(a, file), likeness(b, file)) })}
	example.Beside = slices.DeleteFunc(tests, func(test string) bool { return path.Dir(test) != path.Dir(example.Path) })
	texts, err := t.Head.Read(ctx, example.Path)
	lines := diff.SplitLines(texts[example.Path])
	example.Start = strings.Join(lines[:min(len(lines), exampleLines)], "\n")
	return example, err
}

func likeness(test, file string) int {
	score := 0
	if filetype.Subject(test) == filetype.Subject(file) {
		score += 2
	}
	if path.Dir(test) == path.Dir(file) {
		score += 3
	}
	if filetype.IsTest(path.Base(test)) { // and not a helper that lives among tests
		score++
	}
	return score
}

// canTest is false for another language's code where only Go's command is known.
func (r *Runner) canTest(file string) bool {
	return r.command != testcommand.Go || !filetype.IsCode(file) || path.Ext(file) == ".go"
}
