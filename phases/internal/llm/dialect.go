package llm

import (
	"regexp"
	"slices"
)

// dialect is a set of steps down from the full request.
type dialect uint

const (
	noImages   dialect = 1 << iota
	noThoughts         // earlier turns go back as text alone
	noCacheMarks
	noCacheKey
	anyRoute // OpenRouter may pick a provider that ignores parameters
	noStreamUsage
	otherStreaming // streamed if that is not the provider's habit, and whole if it is
	noEffort
	oldTokenField // max_tokens
	noJSONSchema  // json_object
	noFormat
	schemaInPrompt
)

func (d dialect) has(step dialect) bool { return d&step != 0 }

// stepDown is the way round one refused parameter.
type stepDown struct {
	step    dialect
	refused *regexp.Regexp
	instead string
}

var (
	imageWords  = anyOf(`image`, `multimodal`)
	formatWords = anyOf(`response.?format`, `json.?(schema|object|mode)`, `structured.output`, `output.(config|format)`, `\bgrammar`, `\bschema\b`, `\bstrict\b`)
)

var stepsDown = []stepDown{
	{noImages, imageWords, "without images"},
	{noThoughts, anyOf(`signature`, `thinking\W+block`), "without its earlier reasoning"},
	{noCacheMarks, anyOf(`cache_(breakpoint|control|options)`), "without cache marks"},
	{noCacheKey, anyOf(`prompt_cache`), "without prompt_cache_key"},
	{anyRoute, anyOf(`require_parameters`, `no endpoints found`, `\Wprovider\W*$`), "by any route"},
	{noStreamUsage, anyOf(`stream_options`, `include_usage`), "without stream_options"},
	{otherStreaming, anyOf(`(\b|_)stream(ing|ed)?\b`), "with streaming switched"},
	{noEffort, anyOf(`reasoning`, `effort`, `think`), "without a reasoning effort"},
	{oldTokenField, anyOf(`max_completion_tokens`), "with max_tokens"},
	{noJSONSchema, formatWords, "with json_object"},
	{noFormat, formatWords, "with the schema in the prompt alone"},
}

// firstDialect leaves out what the model is not known, or not set, to take.
func (m Model) firstDialect() dialect {
	var d dialect
	p, family := m.provider, m.family()
	if !p.caches || !m.needsCacheMarks() {
		d |= noCacheMarks
	}
	if !p.caches || p.name == openRouter && family != "gpt" {
		d |= noCacheKey
	}
	if p.name != openRouter {
		d |= anyRoute
	}
	if m.effort == "" {
		d |= noEffort
	}
	// Anthropic's chat endpoint ignores the format, and Ollama makes only a grammar of it.
	if p.name == "anthropic" && p.backend == (chatBackend{}) || p.backend == (ollamaBackend{}) {
		d |= schemaInPrompt
	}
	return d
}

// needsCacheMarks tells the models that charge for writing to the cache from those that cache unasked.
func (m Model) needsCacheMarks() bool {
	switch listed, family := m.listing.Price, m.family(); {
	case family == "claude" || m.provider.backend == messagesBackend{}:
		return true
	case family != "gpt":
		return false
	default:
		return listed == nil || listed.Write > listed.Input
	}
}

// in puts a request into a dialect. The schema is described in the newest message, so that no earlier one changes.
func (r request) in(d dialect) request {
	r.dialect, r.messages = d, slices.Clone(r.messages)
	if d.has(noImages) && len(r.messages) == 1 { // in a later turn, the model has taken them
		r.messages[0].images = nil
	}
	for i := range r.messages {
		if d.has(noThoughts) {
			r.messages[i].blocks = nil
		}
	}
	if d.has(schemaInPrompt|noJSONSchema|noFormat) && !r.described {
		r.messages[len(r.messages)-1].text += "\n\nReply with " + r.describeReply()
		r.described = true
	}
	return r
}
