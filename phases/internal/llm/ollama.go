package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
)

// ollamaBackend speaks Ollama's own API. Its /v1 cannot set the context, and cuts a long prompt without a word.
type ollamaBackend struct{}

func (ollamaBackend) name() string { return "ollama" }

func (ollamaBackend) root(baseURL string) string {
	for _, ending := range []string{"/api/chat", "/api", "/v1"} {
		baseURL = strings.TrimSuffix(baseURL, ending)
	}
	return baseURL
}

func (ollamaBackend) steps() dialect { return noImages | noEffort | noJSONSchema | noFormat }

type ollamaRequest struct {
	Model    string          `json:"model"`
	Messages []ollamaMessage `json:"messages"`
	Stream   bool            `json:"stream"`
	Format   any             `json:"format,omitempty"`
	Think    any             `json:"think,omitempty"`
	Truncate bool            `json:"truncate"`
	Shift    bool            `json:"shift"`
	Options  struct {
		Context int `json:"num_ctx"`
		Room    int `json:"num_predict"`
	} `json:"options"`
}

type ollamaMessage struct {
	Role    role     `json:"role"`
	Content string   `json:"content"`
	Images  [][]byte `json:"images,omitempty"`
}

type ollamaChunk struct {
	Message ollamaMessage `json:"message"`
	Done    bool          `json:"done"`
	Reason  string        `json:"done_reason"`
	Input   int           `json:"prompt_eval_count"`
	Output  int           `json:"eval_count"`
}

func (ollamaBackend) complete(ctx context.Context, req request) (completion, error) {
	to := &endpoint{model: req.model, call: req.name}
	body, _ := json.Marshal(req.ollamaParams()) // the schema is valid JSON
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, req.model.baseURL()+"api/chat", bytes.NewReader(body))
	if err != nil {
		return completion{}, to.explain(err)
	}
	post.Header.Set("Content-Type", "application/json")
	response, err := to.Do(post)
	if err != nil {
		return completion{}, err
	}
	defer response.Body.Close()
	answer, err := readOllama(req, response.Body)
	if err != nil {
		return completion{}, to.explain(err)
	}
	return answer, nil
}

func readOllama(req request, stream io.Reader) (completion, error) {
	var content strings.Builder
	lines := json.NewDecoder(stream)
	for {
		var line json.RawMessage
		if err := lines.Decode(&line); errors.Is(err, io.EOF) {
			return completion{}, errUnfinished
		} else if err != nil {
			return completion{}, err
		}
		if failed := responseFailure(req.model, http.StatusOK, nil, line); failed != nil {
			return completion{}, failed
		}
		var chunk ollamaChunk
		if err := json.Unmarshal(line, &chunk); err != nil {
			return completion{}, err
		}
		req.begun()
		content.WriteString(chunk.Message.Content)
		if chunk.Done {
			return completion{content: content.String(), cutOff: chunk.Reason == "length", used: tokens{input: chunk.Input, output: chunk.Output}}, nil
		}
	}
}

// ollamaParams always asks for the same context, since another would load the model again.
func (r request) ollamaParams() ollamaRequest {
	params := ollamaRequest{Model: r.model.name, Stream: true, Messages: []ollamaMessage{{Role: "system", Content: r.system}}}
	params.Options.Context, params.Options.Room = r.model.context, r.room
	for _, m := range r.messages {
		sent := ollamaMessage{Role: m.role, Content: m.text}
		for _, image := range m.images {
			sent.Images = append(sent.Images, image.Data)
		}
		params.Messages = append(params.Messages, sent)
	}
	switch {
	case !r.dialect.has(noJSONSchema):
		params.Format = r.schema
	case !r.dialect.has(noFormat):
		params.Format = "json"
	}
	switch effort := strings.ToLower(r.model.effort); {
	case r.dialect.has(noEffort):
	case effort == "none":
		params.Think = false
	default:
		params.Think = effort
	}
	return params
}
