package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"

	"go.yaml.in/yaml/v3"
)

// workflow is what these tests run of a GitHub Actions workflow.
type workflow struct {
	On   map[string]any
	Jobs struct{ Select, Review workflowJob }
}

type workflowJob struct {
	If       string
	Outputs  map[string]string
	Strategy struct{ Matrix struct{ Number string } }
	Steps    []workflowStep
}

type workflowStep struct {
	ID, Name, Run string
	Env           map[string]string
}

// runStep runs one step of a workflow as a runner does, or for the name of an event all that the event starts.
func (w *world) runStep(args []string, out io.Writer) error {
	code, name := args[0], args[2]
	data, err := os.ReadFile(w.path(args[1]))
	if err != nil {
		return err
	}
	var flow workflow
	if err := yaml.Unmarshal(data, &flow); err != nil {
		return err
	}
	values := contexts{"github.token": "actions-token", "github.repository": "acme/shop", "runner.temp": w.path("runner")}
	for _, given := range args[3:] {
		key, value, _ := strings.Cut(given, "=")
		values[key] = strings.NewReplacer(`\n`, "\n", `\r`, "\r").Replace(value)
	}
	for _, step := range append(flow.Jobs.Select.Steps, flow.Jobs.Review.Steps...) {
		if step.Name == name {
			return w.runScript(code, step, values, out)
		}
	}
	if _, listens := flow.On[name]; !listens {
		return fmt.Errorf("%s has no step or event %s", args[1], name)
	}
	values["github.event_name"] = name
	reviewed, err := w.runJobs(code, flow, values, out)
	if err == nil && len(reviewed) == 0 && code != "0" {
		err = fmt.Errorf("no review ran, want exit code %s", code)
	}
	_, _ = fmt.Fprintln(out, "reviewed:", reviewed)
	return err
}

// runJobs runs the selection and each review that it asks for. The extension is installed already, and nothing is cached.
func (w *world) runJobs(code string, flow workflow, values contexts, out io.Writer) (reviewed []int, err error) {
	selection, review := flow.Jobs.Select, flow.Jobs.Review
	if values.evaluate(selection.If) == "" {
		return nil, nil
	}
	if err := w.runScript("0", selection.Steps[0], values, out); err != nil {
		return nil, err
	}
	for line := range strings.Lines(w.ts.ReadFile(w.path("output.txt"))) {
		key, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		values["steps."+selection.Steps[0].ID+".outputs."+key] = value
	}
	for key, value := range selection.Outputs {
		values["needs.select.outputs."+key] = values.expand(value)
	}
	if values.evaluate(review.If) == "" {
		return nil, nil
	}
	if err := json.Unmarshal([]byte(values.expand(review.Strategy.Matrix.Number)), &reviewed); err != nil {
		return nil, err
	}
	for _, number := range reviewed {
		values["matrix.number"] = fmt.Sprint(number)
		for _, step := range review.Steps {
			if step.Run == "" || step.Name == "Install" {
				continue
			}
			if err := w.runScript(code, step, values, out); err != nil {
				return nil, err
			}
		}
	}
	return reviewed, nil
}

func (w *world) runScript(code string, step workflowStep, values contexts, out io.Writer) error {
	if expression.MatchString(step.Run) {
		return fmt.Errorf("step %s interpolates an expression into its script", step.Name)
	}
	env := map[string]string{
		"CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": "acme/shop", "GITHUB_EVENT_NAME": "${{ github.event_name }}",
		"RUNNER_TEMP": "${{ runner.temp }}", "GITHUB_STEP_SUMMARY": w.path("summary.md"), "GITHUB_OUTPUT": w.path("output.txt"),
	}
	maps.Copy(env, step.Env)
	line := []string{code, "env"}
	for name, value := range env {
		line = append(line, name+"="+values.expand(value))
	}
	for _, file := range []string{"summary.md", "output.txt"} {
		if err := write(w.path(file), ""); err != nil {
			return err
		}
	}
	return w.runPiped(append(line, "bash", "-e", "-c", step.Run), out)
}
