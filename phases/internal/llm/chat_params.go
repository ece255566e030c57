package llm

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/openai/openai-go/v3"

	"gh-review/schema"
)

// params is the request in its model's dialect.
func (r request) params() openai.ChatCompletionNewParams {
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
		params.PromptCacheKey = openai.String(fmt.Sprintf("%.32s", schema.Hash(r.system, r.messages[0].text[:r.shared])))
	}
	return params
}

func (r request) chatMessages() []openai.ChatCompletionMessageParamUnion {
	messages := []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(r.system), r.question()}
	for _, m := range r.messages[1:] {
		if m.role == assistant {
			messages = append(messages, openai.AssistantMessage(m.text))
		} else {
			messages = append(messages, openai.UserMessage(m.text))
		}
	}
	return messages
}

// question puts the images and the shared text first, so that calls have them as their prefix.
func (r request) question() openai.ChatCompletionMessageParamUnion {
	text := r.messages[0].text
	if r.dialect.has(schemaInPrompt | noJSONSchema) {
		text += "\n\nReply with " + r.describeReply()
	}
	var parts []openai.ChatCompletionContentPartUnionParam
	for _, image := range r.images {
		address := "data:" + image.MediaType + ";base64," + base64.StdEncoding.EncodeToString(image.Data)
		parts = append(parts, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: address}))
	}
	if !r.dialect.has(noBreakpoint) && r.shared > 0 && r.shared < len(text) {
		prefix := openai.TextContentPart(text[:r.shared])
		prefix.OfText.PromptCacheBreakpoint.Mode = "explicit"
		parts, text = append(parts, prefix), text[r.shared:]
	}
	if len(parts) == 0 {
		return openai.UserMessage(text)
	}
	return openai.UserMessage(append(parts, openai.TextContentPart(text)))
}
