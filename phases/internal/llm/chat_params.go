package llm

import (
	"encoding/base64"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
)

// chatParams is the request in its model's dialect.
func (r request) chatParams() openai.ChatCompletionNewParams {
	params := openai.ChatCompletionNewParams{Model: r.model.name, Messages: r.chatMessages()}
	if room := openai.Int(int64(r.room)); r.dialect.has(oldTokenField) {
		params.MaxTokens = room
	} else {
		params.MaxCompletionTokens = room
	}
	switch {
	case !r.dialect.has(noJSONSchema):
		format := openai.ResponseFormatJSONSchemaJSONSchemaParam{Name: r.schemaName, Strict: openai.Bool(true), Schema: r.schema}
		params.ResponseFormat.OfJSONSchema = &openai.ResponseFormatJSONSchemaParam{JSONSchema: format}
	case !r.dialect.has(noFormat):
		params.ResponseFormat.OfJSONObject = &openai.ResponseFormatJSONObjectParam{}
	}
	if !r.dialect.has(noEffort) {
		params.ReasoningEffort = openai.ReasoningEffort(strings.ToLower(r.model.effort))
	}
	if !r.dialect.has(noCacheKey) {
		params.PromptCacheKey = openai.String(r.prefixKey())
	}
	if !r.dialect.has(noCacheMarks) && r.model.family() != "claude" {
		params.PromptCacheOptions.Mode = "explicit" // or else every prompt is written whole, and charged for
	}
	if r.streams() && !r.dialect.has(noStreamUsage) {
		params.StreamOptions.IncludeUsage = openai.Bool(true)
	}
	return params
}

// chatOptions is what the library's parameters have no field for.
func (r request) chatOptions() []option.RequestOption {
	var options []option.RequestOption
	if r.streams() {
		options = append(options, option.WithJSONSet("stream", true))
	}
	if !r.dialect.has(anyRoute) {
		options = append(options, option.WithJSONSet("provider.require_parameters", true))
	}
	if r.model.provider.name == openRouter {
		options = append(options, option.WithHeader("X-Session-Id", r.prefixKey())) // keeps calls on the route that has their cache
	}
	return options
}

func (r request) streams() bool { return r.model.provider.streams != r.dialect.has(otherStreaming) }

func (r request) chatMessages() []openai.ChatCompletionMessageParamUnion {
	system := openai.SystemMessage(r.system)
	if !r.dialect.has(noCacheMarks) {
		system = openai.SystemMessage([]openai.ChatCompletionContentPartTextParam{r.chatText(r.systemPart())})
	}
	messages := []openai.ChatCompletionMessageParamUnion{system}
	for i, m := range r.messages {
		if m.role == assistant {
			messages = append(messages, openai.AssistantMessage(m.text))
		} else {
			messages = append(messages, r.chatQuestion(i))
		}
	}
	return messages
}

// chatQuestion is a plain string where it can be, since some servers take nothing else.
func (r request) chatQuestion(i int) openai.ChatCompletionMessageParamUnion {
	var parts []openai.ChatCompletionContentPartUnionParam
	for _, image := range r.messages[i].images {
		address := "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: address}))
	}
	if len(parts) == 0 && r.dialect.has(noCacheMarks) {
		return openai.UserMessage(r.messages[i].text)
	}
	for _, p := range r.parts(i) {
		parts = append(parts, openai.ChatCompletionContentPartUnionParam{OfText: new(r.chatText(p))})
	}
	return openai.UserMessage(parts)
}

func (r request) chatText(p part) openai.ChatCompletionContentPartTextParam {
	text := openai.ChatCompletionContentPartTextParam{Text: p.text}
	switch {
	case !p.marked:
	case r.model.family() == "claude":
		text.SetExtraFields(map[string]any{"cache_control": map[string]string{"type": "ephemeral"}})
	default:
		text.PromptCacheBreakpoint.Mode = "explicit"
	}
	return text
}
