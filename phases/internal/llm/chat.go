package llm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/tidwall/gjson"
)

// chatBackend speaks OpenAI's Chat Completions, which most endpoints offer.
type chatBackend struct{}

func (chatBackend) name() string { return "chat" }

func (chatBackend) root(baseURL string) string {
	return strings.TrimSuffix(baseURL, "/chat/completions")
}

func (chatBackend) steps() dialect { return ^noThoughts }

func (chatBackend) complete(ctx context.Context, req request) (completion, error) {
	to := &endpoint{model: req.model, call: req.name}
	// openai.NewClient would send OPENAI_API_KEY to whichever endpoint this is.
	service := openai.NewChatCompletionService(option.WithBaseURL(req.model.baseURL()), option.WithHTTPClient(to), option.WithMaxRetries(0))
	var response *http.Response
	if _, err := service.New(ctx, req.chatParams(), append(req.chatOptions(), option.WithResponseBodyInto(&response))...); err != nil {
		return completion{}, to.explain(err)
	}
	defer response.Body.Close()
	var reply chatReply
	if to.whole != nil {
		reply.add(gjson.ParseBytes(to.whole), "message")
	} else if err := reply.readStream(req, response); err != nil {
		return reply.soFar(), to.explain(err)
	}
	return reply.completion(req.model)
}

// chatReply gathers a response, or the chunks of one. Endpoints stray too far from the library's types to use them.
type chatReply struct {
	content, refusal strings.Builder
	finish           string
	answered         bool
	usage            gjson.Result
}

func (r *chatReply) readStream(req request, response *http.Response) error {
	events := ssestream.NewDecoder(response)
	for events.Next() {
		data := bytes.TrimSpace(events.Event().Data)
		switch {
		case len(data) == 0:
			continue
		case string(data) == "[DONE]":
			return nil
		case !gjson.ValidBytes(data):
			return errUnfinished
		}
		if failed := responseFailure(req.model, http.StatusOK, response.Header, data); failed != nil {
			return failed
		}
		req.begun()
		r.add(gjson.ParseBytes(data), "delta")
	}
	if r.finish == "" {
		return cmp.Or(events.Err(), errUnfinished)
	}
	return nil
}

func (r *chatReply) add(chunk gjson.Result, field string) {
	if usage := chunk.Get("usage"); usage.IsObject() {
		r.usage = usage
	}
	choice := chunk.Get("choices.0")
	r.answered = r.answered || choice.Exists()
	r.finish = cmp.Or(choice.Get("finish_reason").Str, r.finish)
	r.refusal.WriteString(choice.Get(field + ".refusal").Str)
	// A string counts as a list of one. Parts of other types hold reasoning.
	for _, part := range choice.Get(field + ".content").Array() {
		switch part.Get("type").Str {
		case "", "text", "output_text":
			r.content.WriteString(cmp.Or(part.Str, part.Get("text").Str, part.Get("text.value").Str))
		case "refusal":
			r.refusal.WriteString(part.Get("refusal").Str)
		}
	}
}

func (r *chatReply) soFar() completion {
	return completion{content: r.content.String(), refusal: r.refusal.String(), cutOff: r.finish == "length", used: chatUsage(r.usage)}
}

func (r *chatReply) completion(m Model) (completion, error) {
	answer := r.soFar()
	if !r.answered || r.finish == "error" {
		return answer, &failure{retries: 1, cause: fmt.Errorf("%s sent no answer", m)}
	}
	if r.finish == "content_filter" && answer.refusal == "" {
		answer.refusal = "stopped by the provider's content filter"
	}
	return answer, nil
}

func chatUsage(usage gjson.Result) tokens {
	count := func(path string) int { return int(usage.Get(path).Int()) }
	used := tokens{
		input:   count("prompt_tokens"),
		cached:  count("prompt_tokens_details.cached_tokens"),
		written: count("prompt_tokens_details.cache_write_tokens"),
	}
	// Gemini counts its reasoning only in the total.
	used.output = max(count("completion_tokens"), count("total_tokens")-used.input)
	if cost := usage.Get("cost"); cost.Type == gjson.Number && cost.Num >= 0 {
		used.reported = new(cost.Num)
		if usage.Get("is_byok").Bool() { // the cost is then only OpenRouter's fee
			*used.reported += usage.Get("cost_details.upstream_inference_cost").Num
		}
	}
	return used
}
