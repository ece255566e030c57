package llm

import (
	"context"
	"sync"
	"time"
)

// pace limits the requests in flight to one model or server. A rate limit or a timeout
// halves their number, and each answer wins back part of a request.
type pace struct {
	mu          sync.Mutex
	most, limit float64
	running     int
	slowedAt    time.Time
	resumeAt    time.Time
	freed       signal
}

func newPace(jobs int) *pace { return &pace{most: float64(jobs), limit: float64(jobs)} }

// enter waits for a turn.
func (p *pace) enter(ctx context.Context) error {
	for {
		p.mu.Lock()
		pause, freed := time.Until(p.resumeAt), p.freed.next()
		admitted := pause <= 0 && p.running < int(p.limit)
		if admitted {
			p.running++
		}
		p.mu.Unlock()
		if admitted {
			return nil
		}
		var resumed <-chan time.Time
		if pause > 0 {
			resumed = time.After(pause)
		}
		select {
		case <-resumed:
		case <-freed:
		case <-ctx.Done():
			return ctx.Err()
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

// thin halves the requests in flight after one of them has left, and reports whether it had company.
func (p *pace) thin(began time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !began.Before(p.slowedAt) && p.running > 0 {
		p.limit, p.slowedAt = max(1, float64(p.running+1)/2), time.Now()
	}
	return began.Before(p.slowedAt)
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
