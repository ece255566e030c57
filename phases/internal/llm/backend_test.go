package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"gh-review/phases/internal/work"
)

// served is a model behind one back end, and all that the other side has been sent.
type served struct {
	model    Model
	received func() string
}

// backends starts the other side of each back end. It answers with content, or else refuses the login.
var backends = map[string]func(t *testing.T, content string, loggedIn bool) served{
	"chat": func(t *testing.T, content string, loggedIn bool) served {
		script := files{"any.txt": content}
		if !loggedIn {
			script["key"] = "another key"
		}
		fake, call := scripted(t, script)
		return served{call.Model, func() string { return fake.Calls()[0].Prompt }}
	},
	"claude": func(t *testing.T, content string, loggedIn bool) served {
		result, _ := json.Marshal(map[string]any{"type": "result", "result": content})
		return standIn(t, "claude", string(result), loggedIn)
	},
	"copilot": func(t *testing.T, content string, loggedIn bool) served {
		return standIn(t, "copilot", content, loggedIn)
	},
}

// standIn puts a program on the PATH that records its arguments and input, and prints output.
func standIn(t *testing.T, program, output string, loggedIn bool) served {
	t.Helper()
	dir := t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\n{ echo \"$@\"; cat; } >%[1]q/received\ncat %[1]q/output\n", dir)
	if !loggedIn {
		script = "#!/bin/sh\necho 'Not logged in' >&2\nexit 1\n"
	}
	err := errors.Join(os.WriteFile(filepath.Join(dir, program), []byte(script), 0o755), os.WriteFile(filepath.Join(dir, "output"), []byte(output), 0o644))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("HOME", dir)
	roles, resolveErr := Resolve(Choice{Model: program + "-cli:m"}, env{}.get)
	if err := errors.Join(err, resolveErr); err != nil {
		t.Fatal(err)
	}
	return served{roles.First, func() string {
		data, _ := os.ReadFile(filepath.Join(dir, "received"))
		return string(data)
	}}
}

// TestBackendContract is what the conversation loop relies on, whatever the protocol.
func TestBackendContract(t *testing.T) {
	for _, p := range providers {
		if backends[p.backend.name()] == nil {
			t.Errorf("the back end of %s is not held to the contract", p.name)
		}
	}
	const content = `{"findings": [], "unread": ["é \"quoted\""]}`
	complete := func(ctx context.Context, m Model) (completion, error) {
		req, err := Call{Phase: "review", Model: m, Prompt: work.Prompt{System: "the rules", Shared: "the diff", Task: "the task"}}.request("findings")
		if err != nil {
			return completion{}, err
		}
		return m.provider.backend.complete(ctx, req.followedBy(message{role: assistant, text: "a first reply"}, "more code"))
	}
	for name, start := range backends {
		t.Run(name+" sends the conversation in order, and returns the content as it came", func(t *testing.T) {
			other := start(t, content, true)
			answer, err := complete(t.Context(), other.model)
			if err != nil || answer.content != content || answer.cutOff || answer.refusal != "" {
				t.Fatalf("got %+v, %v", answer, err)
			}
			if got := other.received(); !regexp.MustCompile(`(?s)the rules.*the diff.*the task.*a first reply.*more code`).MatchString(got) {
				t.Errorf("received %q", got)
			}
		})
		t.Run(name+" leaves a bad reply to the loop", func(t *testing.T) {
			if answer, err := complete(t.Context(), start(t, "Looks good.", true).model); err != nil || answer.content != "Looks good." {
				t.Errorf("got %+v, %v", answer, err)
			}
		})
		t.Run(name+" reports a refused login as final", func(t *testing.T) {
			_, err := complete(t.Context(), start(t, content, false).model)
			if failed, ok := errors.AsType[*failure](err); !ok || !failed.fatal || !errors.Is(err, ErrKey) {
				t.Errorf("got %v", err)
			}
		})
		t.Run(name+" stops when cancelled", func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			if answer, err := complete(ctx, start(t, content, true).model); err == nil {
				t.Errorf("got %+v", answer)
			}
		})
	}
}
