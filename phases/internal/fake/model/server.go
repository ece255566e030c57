// Package model is a scripted OpenAI-compatible endpoint for tests and the demo.
//
// It answers from files in a folder, which it reads for each request. For the
// call review/T1/logic it tries the names review.T1.logic, review.logic,
// review.T1, review and any, in that order:
//
//	NAME.json    a reply, whose missing fields are filled from the request's schema
//	NAME.json    or {"fault": {...}}: status, headers, body, finish_reason, content, refusal, hang, drop, prompt_tokens, padding
//	NAME.txt     content to send verbatim
//	NAME.2.json  (or .txt) takes precedence for the second request of a call, and so on
//	key          the API key to demand, if any
//	quirks/MODEL.json  (or any.json) what a model does whatever the call: refuses, ignores, context, overflow, cuts_at, always, chaos
//
// Without a file there are no findings, every candidate is confirmed and every
// item passes. In rulings and checks, an entry with "match": "text" answers each
// shown block that contains the text, and one with "id": "*" answers the rest.
//
// The file log/calls gets a line "NAME MODEL" for each request, and
// log/NAME.prompt holds a call's latest prompt and log/NAME.request its URL, headers
// and body. Under chaos, log/paid-twice appears if a question is answered twice.
//
// [Server.Unused] lists the replies and quirks that no request used.
package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Request is a request that the server received.
type Request struct {
	Name    string // the X-Review-Call header
	Model   string
	Headers http.Header
	Prompt  string // the text of all messages
	Body    []byte
	URL     string
}

// Server answers chat completions. It is safe for concurrent use.
type Server struct {
	dir string

	mu     sync.Mutex
	calls  []Request
	counts map[string]int
	paid   map[string]bool
	used   map[version]bool // false for one that was only noticed
}

// New returns a server that answers from the files in dir.
func New(dir string) *Server {
	return &Server{dir: dir, counts: map[string]int{}, paid: map[string]bool{}, used: map[version]bool{}}
}

// Calls lists the requests so far, refused ones included.
func (s *Server) Calls() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/chat/completions") {
		writeError(w, http.StatusNotFound, "unknown URL: "+r.Method+" "+r.URL.Path)
		return
	}
	body, readErr := io.ReadAll(r.Body)
	asked, invalid := parseChat(body)
	name := cmp.Or(r.Header.Get("X-Review-Call"), "call")
	req := Request{name, asked.Model, r.Header.Clone(), asked.prompt(), body, r.URL.String()}
	nth, logErr := s.record(req)
	if !s.authorized(r) {
		writeError(w, http.StatusUnauthorized, "Incorrect API key provided")
		return
	}
	var answer response
	err := cmp.Or(readErr, invalid, logErr)
	if err == nil {
		answer, err = s.answer(req, nth, asked)
	}
	switch {
	case err != nil:
		writeError(w, http.StatusBadRequest, err.Error())
	case answer.Drop:
		panic(http.ErrAbortHandler)
	case answer.Hang:
		<-r.Context().Done()
	default:
		answer.write(w, asked)
	}
}

func (s *Server) authorized(r *http.Request) bool {
	key, err := os.ReadFile(filepath.Join(s.dir, "key"))
	return err != nil || r.Header.Get("Authorization") == "Bearer "+strings.TrimSpace(string(key))
}

// record logs a request and returns its number among those of the same name.
func (s *Server) record(req Request) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls = append(s.calls, req)
	s.counts[req.Name]++
	return s.counts[req.Name], writeLog(filepath.Join(s.dir, "log"), req)
}

func writeLog(dir string, req Request) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	calls, err := os.OpenFile(filepath.Join(dir, "calls"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(calls, req.Name, req.Model)
	stem := filepath.Join(dir, strings.ReplaceAll(req.Name, "/", "."))
	whole := fmt.Appendf(nil, "%s\n%v\n%s", req.URL, req.Headers, req.Body)
	return errors.Join(err, calls.Close(), os.WriteFile(stem+".prompt", []byte(req.Prompt), 0o644), os.WriteFile(stem+".request", whole, 0o644))
}

// response is what to send. It is also the form of a scripted fault.
type response struct {
	Status       int               `json:"status"`
	Headers      map[string]string `json:"headers"`
	Body         any               `json:"body"` // a string is sent verbatim
	FinishReason string            `json:"finish_reason"`
	Content      string            `json:"content"`
	Refusal      string            `json:"refusal"`
	Hang         bool              `json:"hang"`
	Drop         bool              `json:"drop"` // the connection
	PromptTokens int               `json:"prompt_tokens"`
	Padding      int               `json:"padding"` // blanks after the content
}

type object = map[string]any

func (r response) write(w http.ResponseWriter, asked chat) {
	for name, value := range r.Headers {
		w.Header().Set(name, value)
	}
	status := cmp.Or(r.Status, http.StatusOK)
	text, verbatim := r.Body.(string)
	switch {
	case verbatim:
		w.WriteHeader(status)
		_, _ = io.WriteString(w, text)
	case r.Body != nil:
		writeJSON(w, status, r.Body)
	case status != http.StatusOK:
		writeError(w, status, http.StatusText(status))
	default:
		writeJSON(w, status, r.completion(asked))
	}
}

func (r response) completion(asked chat) object {
	message := object{"role": "assistant", "content": r.Content + strings.Repeat(" ", r.Padding), "refusal": nil}
	if r.Refusal != "" {
		message["content"], message["refusal"] = nil, r.Refusal
	}
	input, output := cmp.Or(r.PromptTokens, len(asked.prompt())/4), len(r.Content)/4
	return object{
		"id":      "chatcmpl-scripted",
		"object":  "chat.completion",
		"model":   asked.Model,
		"choices": []object{{"index": 0, "message": message, "finish_reason": cmp.Or(r.FinishReason, "stop")}},
		"usage":   object{"prompt_tokens": input, "completion_tokens": output, "total_tokens": input + output},
	}
}

func writeError(w http.ResponseWriter, status int, message string) {
	writeJSON(w, status, object{"error": object{"message": message}})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}
