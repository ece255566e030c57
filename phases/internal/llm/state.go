package llm

import (
	"fmt"
	"sync"
)

// modelState is what a run has learned about one model, so that no other call has to find it out.
type modelState struct {
	pace *pace

	mu       sync.Mutex
	dialect  dialect
	limits   limits
	overflow error // told of the limits
	fatal    error
}

// limits are in tokens, and 0 while unknown.
type limits struct{ total, prompt, reply int }

func lower(a, b int) int {
	if a == 0 || b == 0 {
		return max(a, b)
	}
	return min(a, b)
}

// adapt fits a request to the model, or says why it is not worth sending.
func (s *modelState) adapt(req request) (request, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fatal != nil {
		return req, s.fatal
	}
	req.dialect, req.room = s.dialect, lower(req.room, s.limits.reply)
	prompt := req.leastTokens()
	if s.limits.prompt > 0 && prompt > s.limits.prompt {
		return req, s.overflow
	}
	if total := s.limits.total; total > 0 {
		const shortestReply = 256
		// Half of what seems free is left for a prompt that is denser than it looks.
		if req.room = min(req.room, (total-prompt)/2); req.room < shortestReply {
			return req, s.overflow
		}
	}
	return req, nil
}

// step adds steps to the dialect, and reports whether that was news.
func (s *modelState) step(down dialect) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := s.dialect
	s.dialect |= down
	return s.dialect != before
}

func (s *modelState) limit(to limits, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.limits = limits{lower(s.limits.total, to.total), lower(s.limits.prompt, to.prompt), lower(s.limits.reply, to.reply)}
	if to.total > 0 || to.prompt > 0 {
		s.overflow = cause
	}
}

func (s *modelState) giveUp(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fatal == nil {
		s.fatal = cause
	}
}

func (s *modelState) fatalError() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fatal
}

// learn reports whether a failed request will now be sent differently, and what the user should hear of that.
func (s *modelState) learn(sent request, failed *failure) (again bool, news string) {
	if failed.limits != (limits{}) {
		s.limit(failed.limits, failed)
		next, err := s.adapt(sent)
		roomToBlame := failed.limits.reply > 0 || sent.leastTokens()*3/2+sent.room > failed.limits.total
		// Once the room is within the limit, only a smaller prompt can help.
		if err == nil && next.room < sent.room && roomToBlame {
			return true, fmt.Sprintf("%s has less room than assumed; asking for a reply of at most %d tokens", sent.model, next.room)
		}
		return false, ""
	}
	down, found := sent.dialect.nextStep(failed.refusal)
	if found && s.step(down.step) {
		news = fmt.Sprintf("%s refused a parameter; asking %s from now on", sent.model, down.instead)
	}
	return found, news
}

// leastTokens is a low estimate of the prompt's size. A run of one character, such as indentation, counts once.
func (r request) leastTokens() int {
	size := 0
	for _, text := range r.texts() {
		for i := range len(text) {
			if i == 0 || text[i] != text[i-1] {
				size++
			}
		}
	}
	return size / 4
}

// wasShortened reports whether the server counted fewer tokens than the prompt can have.
func (r request) wasShortened(counted int) bool {
	const smallestWindow = 2000 // a lower count is a placeholder, unless the server is known to cut prompts
	sent := r.leastTokens()
	switch {
	case counted <= 0:
		return false
	case counted >= smallestWindow && (counted&(counted-1) == 0 || counted&(counted+1) == 0): // a window, filled to the brim
		return counted < sent*9/10
	case r.model.provider.cutsPrompts:
		return counted < sent*2/3
	}
	return counted >= smallestWindow && counted < sent/2
}

func (r request) shortened(counted int) error {
	next := "give the server a larger context, or set `context` for it in your review.yml"
	if r.model.provider.cutsPrompts {
		next = fmt.Sprintf("restart it with OLLAMA_CONTEXT_LENGTH=%d", r.model.context)
	}
	return fmt.Errorf("%w: %s read only %d tokens of the prompt; %s", ErrTooLarge, r.model, counted, next)
}
