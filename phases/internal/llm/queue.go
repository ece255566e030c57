package llm

import (
	"context"
	"errors"
	"sync"
	"time"
)

// server is what the models at one address share: its queue, and how many requests it can bear.
type server struct {
	pace *pace

	mu       sync.Mutex
	waiting  map[*clock]struct{} // requests whose answer has not begun
	answered bool
}

// newServer starts a local one at one request at a time, which is all that most can serve.
func newServer(p provider, jobs int) *server {
	s := &server{pace: newPace(jobs), waiting: map[*clock]struct{}{}}
	if p.local {
		s.pace.limit = 1
	}
	return s
}

// clock is a request's time limit. Time in the server's queue is not the model's, so
// it starts again when a request that may have been ahead is answered, and when its own answer begins.
type clock struct {
	server  *server
	timer   *time.Timer
	timeout time.Duration
	ahead   int // how many more may be
	cancel  context.CancelCauseFunc
}

var errTimeout = errors.New("timed out")

// start returns a context that the clock ends, with errTimeout as its cause.
func (s *server) start(ctx context.Context, timeout time.Duration, jobs int) (context.Context, *clock) {
	ctx, cancel := context.WithCancelCause(ctx)
	c := &clock{server: s, timer: time.AfterFunc(timeout, func() { cancel(errTimeout) }), timeout: timeout, ahead: jobs - 1, cancel: cancel}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting[c] = struct{}{}
	return ctx, c
}

func (c *clock) begin() {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	if _, waiting := c.server.waiting[c]; waiting {
		delete(c.server.waiting, c)
		c.timer.Reset(c.timeout)
	}
}

func (c *clock) stop(answered bool) {
	s := c.server
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.waiting, c)
	c.timer.Stop()
	c.cancel(nil)
	s.answered = s.answered || answered
	for other := range s.waiting {
		if answered && other.ahead > 0 {
			other.ahead--
			other.timer.Reset(other.timeout)
		}
	}
}

// relieve lowers the load after a timeout. It reports whether the load was to blame, and not the request.
func (s *server) relieve(began time.Time) bool {
	crowded := s.pace.thin(began)
	s.mu.Lock()
	defer s.mu.Unlock()
	return crowded && s.answered
}
