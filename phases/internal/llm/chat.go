package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/tidwall/gjson"
)

// chatBackend speaks OpenAI's Chat Completions, which most endpoints offer.
type chatBackend struct{}

func (chatBackend) name() string { return "chat" }

// complete leaves the images out if the endpoint will not take them.
func (chatBackend) complete(ctx context.Context, req request) (completion, error) {
	if len(req.images) > 0 && req.model.seesImages() {
		answer, err := post(ctx, req)
		// Endpoints refuse images in many ways, some with a 404 or a 500.
		failed, ok := errors.AsType[*failure](err)
		if !ok || (failed.fatal || failed.retries > 0) && !aboutImages.MatchString(failed.Error()) {
			return answer, err
		}
	}
	req.images = nil
	return post(ctx, req)
}

var aboutImages = regexp.MustCompile(`(?i)image|multimodal`)

func post(ctx context.Context, req request) (completion, error) {
	options := append(req.model.endpoint(), option.WithHeader("X-Review-Call", req.name), option.WithMaxRetries(0), option.WithMiddleware(screen(req.model)))
	// openai.NewClient would send OPENAI_API_KEY to whichever endpoint this is.
	service := openai.NewChatCompletionService(options...)
	response, err := service.New(ctx, req.params())
	if failed, ok := errors.AsType[*failure](err); ok {
		return completion{}, failed
	}
	if err != nil {
		return completion{}, networkFailure(req.model, err)
	}
	return readCompletion(req.model, response)
}

// screen reads each response ahead of the library, which sets no size limit and
// loses every error that is not shaped like OpenAI's.
func screen(m Model) option.Middleware {
	return func(req *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		response, err := next(req)
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
		_ = response.Body.Close()
		if err != nil {
			return nil, err
		}
		if len(body) > maxReplyBytes {
			return nil, &failure{cause: fmt.Errorf("%s sent a reply of more than 4 MiB; check the base URL or choose another --model", m)}
		}
		if failed := responseFailure(m, response.StatusCode, response.Header, body); failed != nil {
			return nil, failed
		}
		if !json.Valid(body) || !bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
			return nil, &failure{retries: 1, cause: fmt.Errorf(
				"%s sent something other than a chat completion (%s), so check the base URL", m, m.quote(string(body)))}
		}
		response.Header.Set("Content-Type", "application/json")
		response.Body = io.NopCloser(bytes.NewReader(body))
		return response, nil
	}
}

func readCompletion(m Model, response *openai.ChatCompletion) (completion, error) {
	if len(response.Choices) == 0 || response.Choices[0].FinishReason == "error" {
		return completion{}, &failure{retries: 1, cause: fmt.Errorf("%s sent no answer", m)}
	}
	choice, usage := response.Choices[0], response.Usage
	answer := completion{
		content: choice.Message.Content,
		refusal: choice.Message.Refusal,
		cutOff:  choice.FinishReason == "length",
		used: tokens{
			input: int(usage.PromptTokens), cached: int(usage.PromptTokensDetails.CachedTokens), output: int(usage.CompletionTokens),
			written: int(gjson.Get(usage.RawJSON(), "prompt_tokens_details.cache_write_tokens").Int()),
		},
	}
	if choice.FinishReason == "content_filter" && answer.refusal == "" {
		answer.refusal = "stopped by the provider's content filter"
	}
	return answer, nil
}
