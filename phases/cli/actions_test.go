package cli

import (
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// workflowStep is a step of a GitHub Actions workflow.
type workflowStep struct {
	Name, Run string
	Env       map[string]string
}

var expression = regexp.MustCompile(`\$\{\{ *(.*?) *\}\}`)

// runStep runs one step of a workflow as a runner does. A secret or variable that is not given is empty.
func (w *world) runStep(args []string, out io.Writer) error {
	step, err := findStep(w.path(args[1]), args[2])
	if err != nil {
		return err
	}
	if expression.MatchString(step.Run) {
		return fmt.Errorf("step %s interpolates an expression into its script", step.Name)
	}
	contexts := map[string]string{"github.token": "actions-token", "runner.temp": w.path("runner")}
	for _, given := range args[3:] {
		name, value, _ := strings.Cut(given, "=")
		contexts[name] = value
	}
	env := map[string]string{
		"CI": "true", "GITHUB_ACTIONS": "true", "GITHUB_REPOSITORY": "acme/shop",
		"GITHUB_STEP_SUMMARY": w.path("summary.md"), "GITHUB_OUTPUT": w.path("output.txt"),
	}
	maps.Copy(env, step.Env)
	line := []string{args[0], "env"}
	for name, value := range env {
		line = append(line, name+"="+expression.ReplaceAllStringFunc(value, func(found string) string {
			name := expression.FindStringSubmatch(found)[1]
			if _, known := contexts[name]; !known && !strings.HasPrefix(name, "secrets.") && !strings.HasPrefix(name, "vars.") {
				err = fmt.Errorf("step %s needs %s=VALUE", step.Name, name)
			}
			return contexts[name]
		}))
	}
	if err != nil {
		return err
	}
	for _, file := range []string{"summary.md", "output.txt"} {
		if err := write(w.path(file), ""); err != nil {
			return err
		}
	}
	return w.runPiped(append(line, "bash", "-e", "-c", step.Run), out)
}

func findStep(path, name string) (workflowStep, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return workflowStep{}, err
	}
	var workflow struct {
		Jobs map[string]struct{ Steps []workflowStep }
	}
	if err := yaml.Unmarshal(data, &workflow); err != nil {
		return workflowStep{}, err
	}
	for _, job := range workflow.Jobs {
		for _, step := range job.Steps {
			if step.Name == name {
				return step, nil
			}
		}
	}
	return workflowStep{}, fmt.Errorf("%s has no step %s", path, name)
}
