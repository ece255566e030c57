package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

// ollamaAPI is Ollama's own.
type ollamaAPI struct{}

// ollamaRequest has only the parameters that the product may send.
type ollamaRequest struct {
	Model    string
	Messages []struct {
		Role, Content string
		Images        [][]byte
	}
	Format          json.RawMessage
	Think           any
	Stream          bool
	Truncate, Shift *bool
	Options         struct {
		Context int `json:"num_ctx"`
		Room    int `json:"num_predict"`
	}
}

func (ollamaAPI) parse(_ *http.Request, body []byte) (chat, error) {
	const usualContext = 4096
	var asked ollamaRequest
	if err := decodeStrictly(body, &asked); err != nil {
		return chat{}, err
	}
	// The format is only a grammar: the model knows the schema if the prompt describes it.
	c := chat{Model: asked.Model, MaxTokens: asked.Options.Room, Stream: asked.Stream}
	for _, m := range asked.Messages {
		content := slices.Repeat(messageText{{text: "[image]\n"}}, len(m.Images))
		c.Messages = append(c.Messages, message{m.Role, append(content, segment{text: m.Content})})
	}
	window, truncates := cmp.Or(asked.Options.Context, usualContext), asked.Truncate == nil || *asked.Truncate
	switch overflows := len(c.prompt())/4 > window; {
	case !slices.Contains([]any{nil, true, false, "low", "medium", "high", "max"}, asked.Think):
		return c, fmt.Errorf("invalid think value: %q", asked.Think)
	case overflows && !truncates:
		return c, errors.New("the input length exceeds the context length")
	case overflows:
		c.cutsAt = window
	}
	return c.checked()
}

func (ollamaAPI) key(r *http.Request) string { return chatAPI{}.key(r) }

func (ollamaAPI) errorBody(_ int, message string) any { return object{"error": message} }

func (ollamaAPI) write(w http.ResponseWriter, _ chat, r response, used usage) {
	send := func(chunk any) {
		line, _ := json.Marshal(chunk)
		sendLine(w, string(line)+"\n")
	}
	w.Header().Set("Content-Type", "application/x-ndjson")
	send(object{"message": object{"role": "assistant", "content": "", "thinking": `{"a draft": true}`}, "done": false})
	for _, piece := range pieces(r.text()) {
		send(object{"message": object{"role": "assistant", "content": piece}, "done": false})
	}
	switch {
	case r.StreamError != nil:
		send(r.StreamError)
	case !r.Unfinished:
		send(object{"done": true, "done_reason": cmp.Or(r.FinishReason, "stop"), "prompt_eval_count": used.input, "eval_count": used.output})
	}
}
