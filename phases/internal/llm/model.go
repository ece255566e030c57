// Package llm chooses the model for each role and asks it for replies that fit a schema.
package llm

import (
	"regexp"
	"slices"
	"strings"

	"gh-review/schema"
)

// Model is one model at one endpoint.
type Model struct {
	provider provider
	name     string // as the endpoint knows it
	key      string
	context  int // in tokens
	price    price
	effort   string
	images   *bool // nil if the name decides
	headers  []schema.Header
}

// String is the model as the user would write it.
func (m Model) String() string {
	if m.provider.name == "" {
		return m.name
	}
	return m.provider.name + ":" + m.name
}

// Identity tells apart models whose replies may differ: one name may mean another model at another endpoint.
func (m Model) Identity() string {
	if m.provider.backend == nil {
		return "" // no model is set
	}
	_, query, _ := strings.Cut(m.provider.baseURL, "?")
	return schema.Hash(m.String(), m.provider.backend.name(), m.baseURL(), query, m.effort)
}

// baseURL has one spelling for each endpoint, and no query.
func (m Model) baseURL() string {
	base, _, _ := strings.Cut(m.provider.baseURL, "?")
	return strings.TrimSuffix(strings.TrimRight(base, "/"), "/chat/completions") + "/"
}

// PromptBytes is how large a prompt safely fits the context, beside the longest reply.
func (m Model) PromptBytes() int {
	const bytesPerDenseToken = 3
	return (m.context - m.mostRoom()) * bytesPerDenseToken
}

// mostRoom is the number of tokens that a reply may grow to, reasoning included.
func (m Model) mostRoom() int { return min(64_000, m.context/2) }

// firstRoom starts lower, because providers count the room asked for against rate limits.
func (m Model) firstRoom() int { return m.mostRoom() / 4 }

// provider is where models are served: an endpoint, or an agent, which has no URL.
type provider struct {
	name    string // empty for the endpoint in GH_REVIEW_BASE_URL
	baseURL string
	keyVar  string
	local   bool // free, and with a small context
	// cutsPrompts marks a server that shortens a long prompt and reports no error.
	cutsPrompts bool
	// ignoresFormat marks an endpoint that may not show the model the schema in response_format.
	ignoresFormat bool
	caches        bool            // takes OpenAI's fields for prompt caching
	settings      schema.Provider // from the user's file
	backend       backend
}

var providers = []provider{
	{name: "openai", backend: chatBackend{}, baseURL: "https://api.openai.com/v1/", keyVar: openAIKeyVar, caches: true},
	{name: "anthropic", backend: chatBackend{}, baseURL: "https://api.anthropic.com/v1/", keyVar: anthropicKeyVar, ignoresFormat: true},
	{name: "openrouter", backend: chatBackend{}, baseURL: "https://openrouter.ai/api/v1/", keyVar: openRouterKeyVar},
	{name: "gemini", backend: chatBackend{}, baseURL: "https://generativelanguage.googleapis.com/v1beta/openai/", keyVar: "GEMINI_API_KEY"},
	{name: "ollama", backend: chatBackend{}, baseURL: "http://localhost:11434/v1/", local: true, cutsPrompts: true},
	{name: "llamacpp", backend: chatBackend{}, baseURL: "http://localhost:8080/v1/", local: true},
	{name: "claude-cli", backend: claudeAgent},
	{name: "copilot-cli", backend: copilotAgent},
}

// price is in USD per million tokens.
type price struct {
	known   bool
	in, out float64
}

func (p price) of(used tokens) float64 {
	const cachedShare, writeSurcharge = 0.1, 0.25
	input := float64(used.input-used.cached) + cachedShare*float64(used.cached) + writeSurcharge*float64(used.written)
	return (input*p.in + float64(used.output)*p.out) / 1e6
}

// prices is keyed by bare names with dashes for dots, since providers spell versions either way.
var prices = map[string]price{
	"claude-sonnet-4-6": {true, 3, 15},
	"claude-opus-4-6":   {true, 5, 25},
	"claude-sonnet-5-5": {true, 2, 10},
	"claude-opus-5-5":   {true, 4, 20},
	"gpt-5-4":           {true, 2.5, 15},
	"gpt-6-1-sol":       {true, 2, 10},
	"gpt-6-1-terra":     {true, 1, 5},
	"gpt-6-luna":        {true, 0.1, 0.5},
}

// The context sizes that are assumed, in tokens.
const (
	localContext   = 32_768
	unknownContext = 128_000
	listedContext  = 200_000
)

func newModel(p provider, name, key string) Model {
	m := Model{provider: p, name: name, key: key, context: unknownContext}
	listed, isListed := prices[strings.ReplaceAll(m.bareName(), ".", "-")]
	switch {
	case p.local:
		m.context, m.price = localContext, price{known: true}
	case isListed && slices.ContainsFunc(providers, func(builtIn provider) bool { return builtIn.name == p.name }) && p.baseURL != "": // a gateway has its own prices and limits
		m.context, m.price = listedContext, listed
	}
	return m
}

// bareName drops the vendor from a name such as anthropic/claude-sonnet-4.6.
func (m Model) bareName() string {
	return strings.ToLower(m.name[strings.LastIndex(m.name, "/")+1:])
}

var (
	familyName = regexp.MustCompile(`claude|gpt|gemini|gemma|deepseek|qwen|llama|mistral|grok|kimi|glm`)
	oSeries    = regexp.MustCompile(`^o\d(-|$)`)
)

// family groups models that are likely to share their blind spots.
func (m Model) family() string {
	name := m.bareName()
	if oSeries.MatchString(name) {
		return "gpt"
	}
	if family := familyName.FindString(name); family != "" {
		return family
	}
	return name
}

// takesImages matches the names of the model families that are known to.
var takesImages = regexp.MustCompile(`claude|gemini|gemma-?[3-9]|gpt-(4o|4[.-]1|[5-9])|^o[34]($|-2)|^o4-mini|grok-[4-9]|llama-?4|pixtral|llava|vision|vl\b`)

func (m Model) seesImages() bool {
	if m.images != nil {
		return *m.images
	}
	return takesImages.MatchString(m.bareName())
}
