package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// The hosts whose own rules apply.
const (
	anthropicHost  = "api.anthropic.com"
	openAIHost     = "api.openai.com"
	openRouterHost = "openrouter.ai"
	geminiHost     = "generativelanguage.googleapis.com"
)

// unknownAt is the parameters that a vendor refuses.
var unknownAt = map[string][]string{
	openAIHost: {"max_tokens", "cache_control", "provider"},
	geminiHost: {"prompt_cache_key", "prompt_cache_options", "prompt_cache_breakpoint", "cache_control", "provider"},
}

// chatAPI is OpenAI's Chat Completions.
type chatAPI struct{ host string }

func (api chatAPI) parse(r *http.Request, body []byte) (chat, error) {
	var c chat
	if err := decodeStrictly(body, &c); err != nil {
		return c, fmt.Errorf("unsupported request: %w", err)
	}
	for _, parameter := range unknownAt[api.host] {
		if strings.Contains(string(body), `"`+parameter+`":`) {
			return c, fmt.Errorf("unknown parameter: '%s'", parameter)
		}
	}
	if c.StreamOptions != nil && !c.Stream {
		return c, errors.New("stream_options is only allowed when stream is true")
	}
	// Each vendor heeds only its own marks. OpenRouter finds a cache only on the route that it remembers.
	c.caching = caching{scope: c.ResponseFormat.JSONSchema.Name + c.ReasoningEffort + c.PromptCacheKey + r.Header.Get("X-Session-Id")}
	foreignMark := `"cache_control":`
	if strings.Contains(c.Model, "claude") {
		c.caching.lookBack, foreignMark = anthropicLookBack, `"prompt_cache_breakpoint":`
	} else {
		c.caching.implicit = api.host == openAIHost && c.PromptCacheOptions.Mode != "explicit"
	}
	if strings.Contains(string(body), foreignMark) {
		return c, fmt.Errorf("%s does not take %s", c.Model, foreignMark)
	}
	return c.checked()
}

func (chatAPI) key(r *http.Request) string {
	key, _ := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
	return key
}

func (api chatAPI) errorBody(_ int, message string) any {
	body := object{"error": object{"message": message}}
	if api.host == geminiHost {
		return []any{body}
	}
	return body
}

// openRouterCost is what it reports for every request, in USD.
const openRouterCost = 0.0125

func (api chatAPI) write(w http.ResponseWriter, asked chat, r response, used usage) {
	counts := object{
		"prompt_tokens": used.input, "completion_tokens": used.output, "total_tokens": used.input + used.output,
		"prompt_tokens_details": object{"cached_tokens": used.read, "cache_write_tokens": used.written},
	}
	if api.host == openRouterHost {
		counts["cost"] = openRouterCost
	}
	finish := cmp.Or(r.FinishReason, "stop")
	if !asked.Stream {
		choice := object{"index": 0, "message": r.chatMessage(r.text()), "finish_reason": finish}
		writeJSON(w, http.StatusOK, object{"id": "chatcmpl-scripted", "object": "chat.completion", "model": asked.Model, "choices": []object{choice}, "usage": counts})
		return
	}
	chunk := func(choices ...object) object {
		return object{"object": "chat.completion.chunk", "choices": append([]object{}, choices...)}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	sendLine(w, ": processing\n\n")
	sendEvent(w, "", chunk(object{"delta": object{"role": "assistant", "content": nil}}))
	for _, piece := range pieces(r.text()) {
		sendEvent(w, "", chunk(object{"delta": r.chatMessage(piece)}))
	}
	if r.breakOff(w, "") {
		return
	}
	sendEvent(w, "", chunk(object{"delta": object{}, "finish_reason": finish}))
	if asked.StreamOptions != nil && asked.StreamOptions.IncludeUsage || api.host == openRouterHost {
		last := chunk()
		last["usage"] = counts
		sendEvent(w, "", last)
	}
	sendLine(w, "data: [DONE]\n\n")
}

func (r response) chatMessage(text string) object {
	switch {
	case r.Refusal != "":
		return object{"role": "assistant", "content": nil, "refusal": r.Refusal}
	case r.inParts:
		parts := []object{{"type": "thinking", "thinking": []object{{"type": "text", "text": `{"a draft": true}`}}}}
		for _, piece := range pieces(text) {
			parts = append(parts, object{"type": "text", "text": piece})
		}
		return object{"role": "assistant", "content": parts}
	}
	return object{"role": "assistant", "content": text, "refusal": nil}
}

// pieces halves a text, as a stream would divide it.
func pieces(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// breakOff reports whether the stream ends here, before its last event. If there is an error to send, it does.
func (r response) breakOff(w http.ResponseWriter, event string) bool {
	if r.StreamError != nil {
		sendEvent(w, event, r.StreamError)
	}
	return r.Unfinished || r.StreamError != nil
}

func sendEvent(w http.ResponseWriter, name string, data any) {
	if name != "" {
		sendLine(w, "event: "+name+"\n")
	}
	encoded, _ := json.Marshal(data)
	sendLine(w, string(slices.Concat([]byte("data: "), encoded, []byte("\n\n"))))
}

func sendLine(w http.ResponseWriter, line string) {
	_, _ = w.Write([]byte(line))
	_ = http.NewResponseController(w).Flush() // the client may have gone
}
