package llm

import (
	"context"
	"sync"
	"time"
)

// pace limits one model's requests in flight. A rate limit halves their number and
// pauses them all; each answer then wins back part of a request.
type pace struct {
	mu          sync.Mutex
	most, limit float64
	running     int
	slowedAt    time.Time
	resumeAt    time.Time
	freed       signal
}

func newPace(jobs int) *pace { return &pace{most: float64(jobs), limit: float64(jobs)} }

// enter waits for a turn, and returns when it began.
func (p *pace) enter(ctx context.Context) (time.Time, error) {
	for {
		p.mu.Lock()
		pause, freed := time.Until(p.resumeAt), p.freed.next()
		admitted := pause <= 0 && p.running < int(p.limit)
		if admitted {
			p.running++
		}
		p.mu.Unlock()
		if admitted {
			return time.Now(), nil
		}
		var resumed <-chan time.Time
		if pause > 0 {
			resumed = time.After(pause)
		}
		select {
		case <-resumed:
		case <-freed:
		case <-ctx.Done():
			return time.Time{}, ctx.Err()
		}
	}
}

func (p *pace) leave(answered bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.running--; answered {
		p.limit = min(p.most, p.limit+1/p.limit)
	}
	p.freed.send()
}

// slow returns the new limit. Requests that were in flight together lower it once.
func (p *pace) slow(began time.Time, pause time.Duration) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if !began.Before(p.slowedAt) {
		p.limit, p.slowedAt = max(1, p.limit/2), now
	}
	if resumeAt := now.Add(pause); resumeAt.After(p.resumeAt) {
		p.resumeAt = resumeAt
	}
	return int(p.limit)
}

// signal wakes all who wait. Unlike with sync.Cond, they can be cancelled. Its owner's lock guards it.
type signal struct{ waiting chan struct{} }

func (s *signal) next() <-chan struct{} {
	if s.waiting == nil {
		s.waiting = make(chan struct{})
	}
	return s.waiting
}

func (s *signal) send() {
	if s.waiting != nil {
		close(s.waiting)
		s.waiting = nil
	}
}
