package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const (
	maxReplyBytes = 4 << 20
	// maxStreamBytes is higher, since a stream wraps each token in an event.
	maxStreamBytes = 16 * maxReplyBytes
)

// sameOrigin follows a redirect only to the server that the key belongs to.
var sameOrigin = &http.Client{CheckRedirect: func(next *http.Request, via []*http.Request) error {
	const mostRedirects = 5
	first := via[0]
	if next.URL.Scheme != first.URL.Scheme || next.URL.Host != first.URL.Host || next.Method != first.Method || len(via) > mostRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}}

// endpoint is the HTTP client of one request, in every protocol. The libraries never see the key,
// and get no response before it is screened: they set no size limit, and lose errors of any shape but their own.
type endpoint struct {
	model Model
	call  string
	// whole is the response if it was one JSON object, and nil if it is a stream.
	whole []byte
}

// Do sends a request with the model's credentials. Its error is a *failure.
func (e *endpoint) Do(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	e.address(req)
	response, err := sameOrigin.Do(req)
	if err != nil {
		return nil, networkFailure(e.model, err)
	}
	kind := response.Header.Get("Content-Type")
	if response.StatusCode == http.StatusOK && (strings.Contains(kind, "event-stream") || strings.Contains(kind, "ndjson")) {
		response.Body = http.MaxBytesReader(nil, response.Body, maxStreamBytes)
		return response, nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	_ = response.Body.Close()
	if err != nil {
		return nil, networkFailure(e.model, err)
	}
	if failed := responseFailure(e.model, response.StatusCode, response.Header, body); failed != nil {
		return nil, failed
	}
	switch body = bytes.TrimSpace(body); {
	case bytes.HasPrefix(body, []byte("data:")), bytes.HasPrefix(body, []byte("event:")): // a stream under another type
	case bytes.HasPrefix(body, []byte("{")) && json.Valid(body):
		e.whole = body
	default:
		return nil, &failure{retries: 1, cause: fmt.Errorf(
			"%s sent something other than a model's reply (%s), so check the base URL", e.model, e.model.quote(string(body)))}
	}
	response.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), strings.NewReader("\n\n")))
	return response, nil
}

func (e *endpoint) address(req *http.Request) {
	m := e.model
	if _, written, found := strings.Cut(m.provider.baseURL, "?"); found {
		query, _ := url.ParseQuery(written)
		req.URL.RawQuery = query.Encode()
	}
	req.Header.Set("X-Review-Call", e.call)
	for _, header := range m.headers {
		req.Header.Set(header.Name, header.Value)
	}
	usual := "Authorization"
	if m.provider.backend == (messagesBackend{}) {
		usual = "X-Api-Key"
	}
	switch header := cmp.Or(m.provider.settings.KeyHeader, usual); {
	case m.key == "":
	case strings.EqualFold(header, "Authorization"):
		req.Header.Set(header, "Bearer "+m.key)
	default:
		req.Header.Set(header, m.key)
	}
}

// explain makes a *failure of what a library or a stream returned.
func (e *endpoint) explain(err error) error {
	if failed, ok := errors.AsType[*failure](err); ok {
		return failed
	}
	return networkFailure(e.model, err)
}

// errUnfinished is a stream that ended before its last event.
var errUnfinished = errors.New("the reply stopped halfway")

// secrets lists what the endpoint was told and no message may repeat.
func (m Model) secrets() []string {
	values := []string{m.key}
	for _, header := range m.headers {
		if header.ValueEnv != "" {
			values = append(values, header.Value, strings.TrimPrefix(header.Value, "Bearer "))
		}
	}
	return values
}
