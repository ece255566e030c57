package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"
)

// replyTimeout is long enough for an endpoint whose requests wait in a queue.
const replyTimeout = 55 * time.Minute

// endpoint is the OpenAI-compatible server that plays every part.
type endpoint struct{ url, key, model string }

func endpointFromEnvironment() (endpoint, error) {
	e := endpoint{url: os.Getenv("GH_REVIEW_BASE_URL"), key: os.Getenv("GH_REVIEW_API_KEY"), model: os.Getenv("GH_REVIEW_MODEL")}
	if e.url == "" || e.model == "" {
		return e, errors.New("set GH_REVIEW_BASE_URL and GH_REVIEW_MODEL, and GH_REVIEW_API_KEY if the endpoint needs one")
	}
	return e, nil
}

// response is the endpoint's whole answer to one call.
type response struct {
	status      int
	contentType string
	body        []byte
}

func (e endpoint) post(ctx context.Context, call string, body []byte) (response, error) {
	url := strings.TrimSuffix(e.url, "/") + "/chat/completions"
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return response{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-Review-Call", call)
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	answer, err := (&http.Client{Timeout: replyTimeout}).Do(request)
	if err != nil {
		return response{}, fmt.Errorf("%s: %w", call, err)
	}
	defer answer.Body.Close()
	data, err := io.ReadAll(answer.Body)
	return response{answer.StatusCode, answer.Header.Get("Content-Type"), data}, err
}
