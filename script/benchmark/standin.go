//go:build unix

package main

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// standIn answers both programs after the same delay, and counts what they send.
type standIn struct {
	delay   time.Duration
	fault   fault
	lookUps int // of each conversation

	mu       sync.Mutex
	seen     traffic
	answered int                 // the latest round to have had an answer
	earlier  map[string][]string // reviewers' requests, by model
}

// traffic is what a program sent.
type traffic struct {
	calls, rounds                       int
	repaired                            string // a call that did not accept its reply
	bytes, reviewerBytes, repeatedBytes float64
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	due := time.After(s.delay)
	data, err := io.ReadAll(r.Body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	call, body := r.Header.Get("X-Review-Call"), string(data)
	round := s.count(call, body)
	var message object
	switch {
	case call == "":
		message = s.fault.answerPeer(body)
	case turn(body) < s.lookUps:
		message = says(s.fault.askForFile(call))
	default:
		message = says(s.fault.answerUs(call, body))
	}
	<-due
	s.mu.Lock()
	s.answered = max(s.answered, round)
	s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(object{ // a program that hangs up fails its run
		"id": "stand-in", "object": "chat.completion", "usage": object{"prompt_tokens": len(body) / 4, "completion_tokens": 100},
		"choices": []object{{"index": 0, "message": message, "finish_reason": "stop"}},
	})
}

// count records a request and returns its round, which is one more than that of any answer before it.
func (s *standIn) count(call, body string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.seen.calls++
	s.seen.bytes += float64(len(body))
	s.seen.rounds = max(s.seen.rounds, s.answered+1)
	if call != "" && turn(body) > s.lookUps {
		s.seen.repaired = call
	}
	// Only with a delay, because a child's peak memory starts at ours and large changes would raise it.
	if s.delay > 0 && strings.HasPrefix(call, "review/") {
		model, longest := gjson.Get(body, "model").Str, 0
		for _, other := range s.earlier[model] {
			longest = max(longest, commonPrefix(body, other))
		}
		s.earlier[model] = append(s.earlier[model], body)
		s.seen.reviewerBytes += float64(len(body))
		s.seen.repeatedBytes += float64(longest)
	}
	return s.answered + 1
}

func (s *standIn) traffic() traffic {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.seen
}

func commonPrefix(a, b string) int {
	n := 0
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}
