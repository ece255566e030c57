package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/cli/go-gh/v2/pkg/jq"
)

func (w *world) reply(args []string, _ io.Writer) error {
	content := args[1]
	if !strings.HasPrefix(content, "{") {
		data, err := os.ReadFile(w.path(content))
		if err != nil {
			return err
		}
		content = string(data)
	}
	return write(w.path("replies/"+args[0]+".json"), content)
}

// printCalls sorts the calls, because those of one round arrive in any order.
func (w *world) printCalls(_ []string, out io.Writer) error {
	var lines []string
	for _, call := range w.model.Calls()[w.callsShown:] {
		lines = append(lines, call.Name+" "+call.Model+"\n")
	}
	w.callsShown += len(lines)
	slices.Sort(lines)
	_, err := fmt.Fprintf(out, "calls: %d\n%s", len(lines), strings.Join(lines, ""))
	return err
}

func (w *world) printPrefix(names []string, out io.Writer) error {
	latest := map[string]string{}
	for _, call := range w.model.Calls() {
		latest[call.Name] = call.Prompt
	}
	shared := latest[names[0]]
	for _, name := range names {
		prompt, called := latest[name]
		if !called {
			return fmt.Errorf("%s was not called", name)
		}
		for !strings.HasPrefix(prompt, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	_, err := io.WriteString(out, shared)
	return err
}

func (w *world) checkJSON(args []string, _ io.Writer) error {
	var result strings.Builder
	if err := jq.Evaluate(strings.NewReader(w.lastJSON), &result, "("+args[0]+") | tostring"); err != nil {
		return err
	}
	got := strings.ReplaceAll(strings.TrimSuffix(result.String(), "\n"), "\n", " ")
	if want := strings.Join(args[1:], " "); got != want {
		return fmt.Errorf("%s is %q, want %q", args[0], got, want)
	}
	return nil
}
