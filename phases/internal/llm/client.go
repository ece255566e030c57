package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"gh-review/schema"
)

// Observer follows calls. Its methods are called from several goroutines at once.
type Observer interface {
	CallStarted(name, model string)
	// CallWaiting announces a retry or a repair attempt.
	CallWaiting(name, why string)
	CallFinished(name string, err error)
}

type unobserved struct{}

func (unobserved) CallStarted(string, string) {}
func (unobserved) CallWaiting(string, string) {}
func (unobserved) CallFinished(string, error) {}

// Options configures a Client. The zero value is usable.
type Options struct {
	Jobs     int           // calls in flight; 8 by default
	Timeout  time.Duration // for each attempt; 10 minutes by default
	Observer Observer
}

// Client makes the calls of one run. It is safe for concurrent use.
type Client struct {
	slots    *semaphore.Weighted
	timeout  time.Duration
	observer Observer
	cache    Cache
	reuse    bool
	reused   atomic.Int64

	mu       sync.Mutex
	spent    ledger
	unusable map[string]error
	fatal    error
}

// NewClient returns a client that has made no call yet.
func NewClient(options Options) *Client {
	return &Client{
		slots:    semaphore.NewWeighted(int64(cmp.Or(max(options.Jobs, 0), 8))),
		timeout:  cmp.Or(max(options.Timeout, 0), 10*time.Minute),
		observer: cmp.Or[Observer](options.Observer, unobserved{}),
		unusable: map[string]error{},
	}
}

// Usage adds up every answered request, including those whose reply was unusable.
func (c *Client) Usage() schema.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.spent.total()
}

// Fatal returns the first error that made a model unusable for the rest of the run, or nil.
func (c *Client) Fatal() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.fatal
}

const (
	maxRetries  = 3
	firstWait   = time.Second
	longestWait = 2 * time.Minute
)

// send gets one completion, retrying the failures that may pass.
func (c *Client) send(ctx context.Context, req request) (completion, error) {
	for retries := 0; ; retries++ {
		if err := c.knownFailure(req.model); err != nil {
			return completion{}, err
		}
		answer, err := c.attempt(ctx, req)
		var failed *failure
		if !errors.As(err, &failed) {
			return answer, err
		}
		if retries >= failed.retries {
			return completion{}, c.giveUp(req.model, failed)
		}
		wait := failed.wait(retries)
		if wait > longestWait {
			return completion{}, fmt.Errorf("%w; try again in %s", err, wait.Round(time.Second))
		}
		c.observer.CallWaiting(req.name, fmt.Sprintf("%v; retrying in %s", err, wait.Round(time.Second)))
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return completion{}, ctx.Err()
		}
	}
}

// backoff is spread out, so that calls which failed together do not return together.
func backoff(retries int) time.Duration {
	wait := firstWait << retries
	return wait + rand.N(wait/4)
}

func (c *Client) attempt(ctx context.Context, req request) (completion, error) {
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	answer, err := complete(limited, req)
	switch {
	case err == nil:
		c.mu.Lock()
		defer c.mu.Unlock()
		c.spent.add(req.model, answer.used)
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("%s did not answer within %s; allow more with --timeout", req.model, c.timeout)
	}
	return answer, err
}

func (c *Client) knownFailure(m Model) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.unusable[m.String()]
}

func (c *Client) giveUp(m Model, failed *failure) error {
	if failed.fatal {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.unusable[m.String()] = failed
		c.fatal = cmp.Or[error](c.fatal, failed)
	}
	return failed
}
