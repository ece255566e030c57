package llm

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/openai/openai-go/v3/option"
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

// endpoint says where the model's requests go, and with which credentials.
func (m Model) endpoint() []option.RequestOption {
	_, rawQuery, _ := strings.Cut(m.provider.baseURL, "?")
	options := []option.RequestOption{option.WithBaseURL(m.baseURL()), option.WithHTTPClient(sameOrigin)}
	query, _ := url.ParseQuery(rawQuery)
	for name := range query {
		options = append(options, option.WithQuery(name, query.Get(name)))
	}
	for _, header := range m.headers {
		options = append(options, option.WithHeader(header.Name, header.Value))
	}
	switch header := m.provider.settings.KeyHeader; {
	case m.key == "":
		return options
	case header == "" || strings.EqualFold(header, "Authorization"):
		return append(options, option.WithAPIKey(m.key))
	default:
		return append(options, option.WithHeader(header, m.key))
	}
}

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
