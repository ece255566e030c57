package llm

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Finds is what this machine offers.
type Finds struct {
	Keys   []string // the providers' variables that are set
	Models []string // of agents and local servers, as provider:name
	Silent []string // the local providers that list no model
}

// serverPrograms names the program behind each built-in local provider.
var serverPrograms = map[string]string{"ollama": "ollama", "llamacpp": "llama-server"}

// Discover looks for keys, agents and local servers. It starts no program and sends no key.
func Discover(ctx context.Context, getenv func(string) string, own []schema.Provider) (Finds, error) {
	var finds Finds
	d, err := newDirectory(getenv, own)
	if err != nil {
		return finds, err
	}
	for _, p := range d.providers {
		program, isAgent := p.backend.(*agent)
		switch {
		case isAgent && isInstalled(program.program):
			finds.Models = append(finds.Models, p.name+":"+program.suggested)
		case p.keyVar != "" && d.env(p.keyVar) != "":
			finds.Keys = append(finds.Keys, p.keyVar)
		case p.keyVar == "" && !isAgent && p.isWorthAsking():
			names := listModels(ctx, p.baseURL)
			if len(names) == 0 {
				finds.Silent = append(finds.Silent, p.name)
			}
			for _, name := range names {
				finds.Models = append(finds.Models, p.name+":"+name)
			}
		}
	}
	return finds, ctx.Err()
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// isWorthAsking leaves a default port alone unless the server is installed: anything may be listening there.
func (p provider) isWorthAsking() bool {
	if slices.ContainsFunc(providers, func(builtIn provider) bool { return builtIn.baseURL == p.baseURL }) {
		return p.local && isInstalled(serverPrograms[p.name])
	}
	address, err := url.Parse(p.baseURL)
	return p.local || err == nil && (address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback())
}

// listModels returns the chat models that a server offers, or none if it does not answer in time.
func listModels(ctx context.Context, baseURL string) []string {
	const patience, mostModels = 2 * time.Second, 20
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	address, _ := url.JoinPath(baseURL, "models") // a bad one fails below
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	var names []string
	for _, id := range gjson.GetBytes(body, "data.#.id").Array() {
		if id.Str != "" && !strings.Contains(id.Str, "embed") {
			names = append(names, id.Str)
		}
	}
	return names[:min(len(names), mostModels)]
}

// Probe makes one small call with the schema that reviewers answer in.
func (c *Client) Probe(ctx context.Context, m Model) error {
	_, err := Ask[schema.Findings](ctx, c, Call{Phase: "setup", Model: m, Prompt: work.Prompt{
		System: "This is a connection test. There is no code to review.",
		Task:   `Reply with {"findings": [], "unread": []} and nothing else.`,
	}}, nil)
	return err
}
