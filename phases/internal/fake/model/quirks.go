package model

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

// quirks is how one model differs from a flawless endpoint. It is the form of quirks/MODEL.json.
type quirks struct {
	Refuses  []string  `json:"refuses"`  // parameters, or types of response_format
	Ignores  bool      `json:"ignores"`  // response_format
	Context  int       `json:"context"`  // tokens, beyond which the prompt and the room for a reply overflow
	Overflow *response `json:"overflow"` // what is then sent
	CutsAt   int       `json:"cuts_at"`  // tokens, beyond which the prompt is silently dropped
	Always   *response `json:"always"`   // a fault for every request
	Chaos    int       `json:"chaos"`    // a seed: 30% of requests fail for passing reasons
}

func (s *Server) quirksOf(model string) (q quirks, err error) {
	for _, name := range []string{model, "any"} {
		data, err := s.use("quirks/" + name + ".json")
		if !errors.Is(err, fs.ErrNotExist) {
			return q, errors.Join(err, decodeStrictly(data, &q))
		}
	}
	return q, nil
}

// answer is the scripted response, unless a quirk comes first.
func (s *Server) answer(req Request, nth int, asked chat) (response, error) {
	q, err := s.quirksOf(asked.Model)
	if err != nil {
		return response{}, err
	}
	for _, parameter := range q.Refuses {
		if strings.Contains(string(req.Body), `"`+parameter+`"`) {
			return response{}, fmt.Errorf("'%s' is not supported with this model", parameter)
		}
	}
	size := len(req.Prompt) / 4
	switch fault, struck := q.chaos(req.Name, nth); {
	case q.Always != nil:
		return *q.Always, nil
	case struck:
		return fault, nil
	case q.Overflow != nil && size+asked.MaxCompletionTokens+asked.MaxTokens > q.Context:
		return *q.Overflow, nil
	case q.Ignores && !describedSchema.MatchString(req.Prompt):
		return response{Content: "Looks good to me."}, nil
	case q.CutsAt > 0 && size > q.CutsAt:
		answer, err := reply(object{}, asked)
		answer.PromptTokens = q.CutsAt
		return answer, err
	}
	answer, err := s.script(req.Name, nth, asked)
	if err == nil && q.Chaos != 0 {
		err = s.notePaid(fmt.Sprint(q.Chaos, req.Name, req.Model, asked.question()), req.Name)
	}
	return answer, err
}

var atOnce = map[string]string{"Retry-After": "0"}

var passingFaults = []response{
	{Status: http.StatusTooManyRequests, Headers: atOnce, Body: object{"error": object{"code": "rate_limit_exceeded"}}},
	{Status: http.StatusInternalServerError, Headers: atOnce},
	{Status: http.StatusBadGateway, Headers: atOnce, Body: "<html>Bad Gateway</html>"},
	{Status: 529, Headers: atOnce, Body: object{"error": object{"type": "overloaded_error"}}},
	{Headers: atOnce, Body: object{"error": object{"code": 502, "message": "Provider returned error"}}},
	{Drop: true},
	{FinishReason: "length", Content: `{"findings": [{"pa`},
	{Content: " "},
}

// chaos depends on the call and its number alone, so the order of arrival changes nothing.
func (q quirks) chaos(name string, nth int) (response, bool) {
	draw := sha256.Sum256(fmt.Append(nil, q.Chaos, name, nth))
	return passingFaults[int(draw[1])%len(passingFaults)], q.Chaos != 0 && int(draw[0]) < 256*30/100
}

func (s *Server) notePaid(question, name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paid[question] {
		return os.WriteFile(filepath.Join(s.dir, "log", "paid-twice"), []byte(name), 0o644)
	}
	s.paid[question] = true
	return nil
}
