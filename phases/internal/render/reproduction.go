package render

import (
	"slices"
	"strings"

	"gh-review/schema"
)

// mostOutputLines keeps a test runner's chatter from burying the report.
const mostOutputLines = 24

// tested is all that a report says of a finding's test.
func tested(f schema.Finding, all bool) stack {
	return append(stack{testResult(f)}, testAndOutput(f, all)...)
}

// testResult says what became of a finding's test.
func testResult(f schema.Finding) paragraph {
	r := f.Reproduction
	if r == nil {
		return nil
	}
	label := map[schema.TestResult]string{schema.Reproduced: "Reproduced", schema.FailsOnBoth: "Tested", schema.NotReproduced: "Not reproduced", schema.NotRun: "Not tested"}
	return present(labelled(label[r.Result], prose(r.Reason)))
}

// testAndOutput shows a test whose failure is the defect. With all, it shows any test, and all that is kept of its output.
func testAndOutput(f schema.Finding, all bool) []block {
	r := f.Reproduction
	if r == nil || r.Content == "" || !r.Shows() && !all {
		return nil
	}
	blocks := []block{paragraph{labelled("Test", name(r.Path))}, code{path: r.Path, lines: splitLines(r.Content)}}
	output := only(splitLines(r.Head.Output), func(text string) bool { return strings.TrimSpace(text) != "" })
	if half := mostOutputLines / 2; len(output) > mostOutputLines && !all {
		output = slices.Concat(output[:half], []string{"..."}, output[len(output)-half:])
	}
	if len(output) == 0 {
		return blocks
	}
	return append(blocks, paragraph{plain("With this change, it prints:")}, code{lines: output})
}

func splitLines(text string) []string {
	return each(slices.Collect(strings.Lines(text)), func(line string) string { return strings.TrimRight(line, "\r\n") })
}
