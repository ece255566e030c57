package llm

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// messagesBackend speaks Anthropic's Messages API. It streams, since a long reply must.
type messagesBackend struct{}

func (messagesBackend) name() string { return "messages" }

func (messagesBackend) root(baseURL string) string {
	return strings.TrimSuffix(strings.TrimSuffix(baseURL, "/messages"), "/v1")
}

func (messagesBackend) steps() dialect {
	return noImages | noThoughts | noCacheMarks | noEffort | noFormat
}

func (messagesBackend) complete(ctx context.Context, req request) (completion, error) {
	to := &endpoint{model: req.model, call: req.name}
	// anthropic.NewClient would take a key, headers and an address from the environment.
	service := anthropic.NewMessageService(
		option.WithBaseURL(req.model.baseURL()), option.WithHTTPClient(to), option.WithMaxRetries(0), option.WithoutOpenTelemetry())
	stream := service.NewStreaming(ctx, req.messagesParams())
	defer stream.Close()
	var reply anthropic.Message
	for stream.Next() {
		req.begun()
		if err := reply.Accumulate(stream.Current()); err != nil {
			return readMessage(reply), to.explain(err)
		}
	}
	err := stream.Err()
	if reported, ok := errors.AsType[*anthropic.Error](err); ok {
		if failed := responseFailure(req.model, http.StatusOK, nil, []byte(reported.RawJSON())); failed != nil {
			return readMessage(reply), failed
		}
	}
	if to.whole != nil { // from a gateway that does not stream
		err = json.Unmarshal(to.whole, &reply)
	}
	if err != nil || reply.StopReason == "" {
		return readMessage(reply), to.explain(cmp.Or(err, errUnfinished))
	}
	return readMessage(reply), nil
}

func readMessage(reply anthropic.Message) completion {
	usage := reply.Usage
	answer := completion{
		cutOff: reply.StopReason == anthropic.StopReasonMaxTokens || reply.StopReason == anthropic.StopReasonModelContextWindowExceeded,
		used: tokens{
			input:   int(usage.InputTokens + usage.CacheReadInputTokens + usage.CacheCreationInputTokens),
			cached:  int(usage.CacheReadInputTokens),
			written: int(usage.CacheCreationInputTokens),
			output:  int(usage.OutputTokens),
		},
	}
	if reply.StopReason == anthropic.StopReasonRefusal {
		answer.refusal = cmp.Or(reply.StopDetails.Explanation, "no reason given")
	}
	for _, block := range reply.Content {
		answer.content += block.Text
		if block.Type != "text" || strings.TrimSpace(block.Text) != "" { // a blank one would be refused
			answer.blocks = append(answer.blocks, block.ToParam())
		}
	}
	return answer
}

func (r request) messagesParams() anthropic.MessageNewParams {
	params := anthropic.MessageNewParams{
		Model:     r.model.name,
		MaxTokens: int64(r.room),
		System:    []anthropic.TextBlockParam{textBlock(r.systemPart())},
	}
	for i := range r.messages {
		params.Messages = append(params.Messages, r.messageParam(i))
	}
	if !r.dialect.has(noFormat) {
		// The field's own type is a map, which would lose the order that the model answers in.
		params.OutputConfig.SetExtraFields(map[string]any{"format": map[string]any{"type": "json_schema", "schema": r.schema}})
	}
	if !r.dialect.has(noEffort) {
		params.Thinking.OfAdaptive = &anthropic.ThinkingConfigAdaptiveParam{}
		params.OutputConfig.Effort = anthropic.OutputConfigEffort(strings.ToLower(r.model.effort))
	}
	return params
}

func (r request) messageParam(i int) anthropic.MessageParam {
	m := r.messages[i]
	switch {
	case len(m.blocks) > 0:
		return anthropic.NewAssistantMessage(m.blocks...)
	case m.role == assistant:
		return anthropic.NewAssistantMessage(anthropic.NewTextBlock(m.text))
	}
	var blocks []anthropic.ContentBlockParamUnion
	for _, image := range m.images {
		blocks = append(blocks, anthropic.NewImageBlockBase64(image.MediaType, base64.StdEncoding.EncodeToString(image.Data)))
	}
	for _, p := range r.parts(i) {
		blocks = append(blocks, anthropic.ContentBlockParamUnion{OfText: new(textBlock(p))})
	}
	return anthropic.NewUserMessage(blocks...)
}

func textBlock(p part) anthropic.TextBlockParam {
	block := anthropic.TextBlockParam{Text: p.text}
	if p.marked {
		block.CacheControl = anthropic.NewCacheControlEphemeralParam()
	}
	return block
}
