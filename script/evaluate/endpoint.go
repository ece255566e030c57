package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/invopop/jsonschema"
	"github.com/tidwall/gjson"

	"gh-review/schema"
)

// endpoint is the OpenAI-compatible server that plays every part.
type endpoint struct {
	url, key, model, judge string
	variables              []string // for the binary, without the key
}

func endpointFromEnvironment(judge string) (endpoint, error) {
	e := endpoint{url: os.Getenv("GH_REVIEW_BASE_URL"), key: os.Getenv("GH_REVIEW_API_KEY"), model: os.Getenv("GH_REVIEW_MODEL")}
	if e.judge = cmp.Or(judge, e.model); e.url == "" || e.model == "" {
		return e, errors.New("set GH_REVIEW_BASE_URL and GH_REVIEW_MODEL, and GH_REVIEW_API_KEY if the endpoint needs one")
	}
	for _, name := range []string{"BASE_URL", "MODEL", "SECOND_MODEL", "ADJUDICATOR"} {
		e.variables = append(e.variables, "GH_REVIEW_"+name+"="+os.Getenv("GH_REVIEW_"+name))
	}
	return e, nil
}

// ask fills reply from one plain call, or from the answer kept for the same question. It returns the tokens used.
func (s study) ask(call, model, prompt string, reply any) (int, error) {
	format := (&jsonschema.Reflector{Anonymous: true, DoNotReference: true}).Reflect(reply)
	format.Version = ""
	request, err := json.Marshal(map[string]any{
		"model": model, "messages": []any{map[string]string{"role": "user", "content": prompt}},
		"response_format": map[string]any{"type": "json_schema", "json_schema": map[string]any{"name": call, "strict": true, "schema": format}},
	})
	if err != nil {
		return 0, err
	}
	decode := func(answer []byte) error {
		return json.Unmarshal([]byte(gjson.GetBytes(answer, "choices.0.message.content").String()), reply)
	}
	answer, err := s.kept(call+"."+schema.Hash(string(request))+".json", func() ([]byte, error) {
		answer, err := s.model.post(call, request)
		if err == nil {
			err = decode(answer)
		}
		return answer, err
	})
	if err != nil {
		return 0, fmt.Errorf("%s: %w", call, err)
	}
	usage := gjson.GetBytes(answer, "usage")
	return int(usage.Get("prompt_tokens").Int() + usage.Get("completion_tokens").Int()), decode(answer)
}

func (e endpoint) post(call string, body []byte) ([]byte, error) {
	request, err := http.NewRequest(http.MethodPost, strings.TrimSuffix(e.url, "/")+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Review-Call", call)
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	response, err := (&http.Client{Timeout: time.Hour}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the endpoint answered %s", response.Status)
	}
	return bytes.TrimSpace(answer), err
}
