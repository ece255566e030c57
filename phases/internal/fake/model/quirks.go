package model

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// quirks is how one model differs from a flawless endpoint. It is the form of quirks/MODEL.json.
type quirks struct {
	Refuses  []string  `json:"refuses"`   // parameters, or types of response_format
	Demands  []string  `json:"demands"`   // parameters
	MostRoom int       `json:"most_room"` // tokens that a reply may be given
	Says     string    `json:"says"`      // the words of every such refusal
	Parts    bool      `json:"parts"`     // content is a list of parts
	Takes    int       `json:"takes"`     // milliseconds for each request, one request at a time
	Ignores  bool      `json:"ignores"`   // response_format
	Context  int       `json:"context"`   // tokens, beyond which the prompt and the room for a reply overflow
	Overflow *response `json:"overflow"`  // what is then sent
	CutsAt   int       `json:"cuts_at"`   // tokens, beyond which the prompt is silently dropped
	Always   *response `json:"always"`    // a fault for every request
	Chaos    int       `json:"chaos"`     // a seed: 30% of requests fail for passing reasons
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
	if refusal := q.refusal(req, asked); refusal != "" {
		return response{}, errors.New(cmp.Or(q.Says, refusal))
	}
	if q.Takes > 0 {
		s.queue.Lock()
		time.Sleep(time.Duration(q.Takes) * time.Millisecond)
		s.queue.Unlock()
	}
	q.CutsAt = cmp.Or(q.CutsAt, asked.cutsAt)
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
	answer.inParts = q.Parts
	if err == nil && q.Chaos != 0 {
		err = s.notePaid(fmt.Sprint(q.Chaos, req.Name, req.Model, asked.question()), req.Name)
	}
	return answer, err
}

func (q quirks) refusal(req Request, asked chat) string {
	has := func(parameter string) bool { return strings.Contains(string(req.Body), `"`+parameter+`"`) }
	if i := slices.IndexFunc(q.Refuses, has); i >= 0 {
		return fmt.Sprintf("'%s' is not supported with this model", q.Refuses[i])
	}
	if i := slices.IndexFunc(q.Demands, func(parameter string) bool { return !has(parameter) }); i >= 0 {
		return fmt.Sprintf("'%s' must be set for this model", q.Demands[i])
	}
	if q.MostRoom > 0 && asked.MaxCompletionTokens+asked.MaxTokens > q.MostRoom {
		return "too much was asked for"
	}
	return ""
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
