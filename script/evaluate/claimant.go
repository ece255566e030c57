package main

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"gh-review/schema"
)

// claimant is the endpoint of one review. It plays the reviewer, with one known claim, and passes
// the other calls on. Without meters it plays the adjudicator too.
type claimant struct {
	claim          schema.Observation
	tests, rulings *meter
	slots          chan struct{}

	mu                  sync.Mutex
	claimed             bool
	rulingBytes         int       // of the adjudicator's first prompt
	testingSince        time.Time // zero unless it holds a slot
	modelTime, testTime time.Duration
}

func (c *claimant) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.release()
	c.mu.Lock()
	defer c.mu.Unlock()
	body, _ := io.ReadAll(r.Body) // a binary that hangs up fails its review
	call := r.Header.Get("X-Review-Call")
	answer, err := c.answer(r, call, body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", answer.contentType)
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body)
}

func (c *claimant) answer(r *http.Request, call string, body []byte) (response, error) {
	switch role, _, _ := strings.Cut(call, "/"); role {
	case "reproduce":
		asked := time.Now()
		answer, err := c.tests.send(r.Context(), call, body)
		c.modelTime += time.Since(asked)
		// A final reply starts the test runs, and the review's next request ends them.
		if err == nil && gjson.Get(replyText(answer.body), "need.#").Int() == 0 {
			c.slots <- struct{}{}
			c.testingSince = time.Now()
		}
		return answer, err
	case "adjudicate":
		c.rulingBytes = cmp.Or(c.rulingBytes, len(messagesText(body)))
		if c.rulings != nil {
			return c.rulings.send(r.Context(), call, body)
		}
		return completion(schema.Rulings{Rulings: []schema.Ruling{{
			ID: "F1", Ruling: schema.Confirmed, Severity: schema.Critical, Confidence: schema.High, Prose: schema.NotProse, ReturnTo: schema.ToImplementation,
		}}})
	}
	if c.claimed {
		return completion(schema.Findings{})
	}
	c.claimed = true
	return completion(schema.Findings{Findings: []schema.Observation{c.claim}})
}

// release gives up the slot, if the review was running tests.
func (c *claimant) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.testingSince.IsZero() {
		c.testTime += time.Since(c.testingSince)
		c.testingSince = time.Time{}
		<-c.slots
	}
}

func completion(reply schema.Reply) (response, error) {
	content, err := schema.Marshal(reply)
	if err != nil {
		return response{}, err
	}
	choice := map[string]any{"message": map[string]string{"role": "assistant", "content": string(content)}, "finish_reason": "stop"}
	body, err := json.Marshal(map[string]any{"choices": []any{choice}})
	return response{http.StatusOK, "application/json", body}, err
}
