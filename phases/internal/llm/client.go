package llm

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"gh-review/schema"
)

// Observer follows calls. Its methods are called from several goroutines at once.
type Observer interface {
	// CallStarted announces each request of a call.
	CallStarted(name, model string)
	// CallReading announces what a model asked to see.
	CallReading(name string, needs []string)
	// CallWaiting announces a retry or a repair attempt.
	CallWaiting(name, why string)
	CallFinished(name string, err error)
}

type unobserved struct{}

func (unobserved) CallStarted(string, string)   {}
func (unobserved) CallReading(string, []string) {}
func (unobserved) CallWaiting(string, string)   {}
func (unobserved) CallFinished(string, error)   {}

// Options configures a Client. The zero value is usable.
type Options struct {
	Jobs      int           // requests in flight; 8 by default
	Timeout   time.Duration // for each attempt; 10 minutes by default
	MaxTokens int           // of new calls; DefaultMaxTokens by default
	MaxCost   float64       // in USD; no limit by default
	Observer  Observer
}

// Client makes the calls of one run. It is safe for concurrent use.
type Client struct {
	*shared
	store Store // may be nil
	reuse bool
}

// shared is what all copies of a client have in common.
type shared struct {
	jobs     int
	budget   *budget
	slots    *semaphore.Weighted
	timeout  time.Duration
	observer Observer
	reused   atomic.Int64

	mu      sync.Mutex
	spent   usageTotal
	models  map[string]*modelState
	servers map[string]*server
	unsaved error // why a reply could not be stored
}

// NewClient returns a client that has made no call yet.
func NewClient(options Options) *Client {
	jobs := cmp.Or(max(options.Jobs, 0), 8)
	return &Client{shared: &shared{
		jobs:     jobs,
		slots:    semaphore.NewWeighted(int64(jobs)),
		timeout:  cmp.Or(max(options.Timeout, 0), 10*time.Minute),
		budget:   &budget{limit: amount{cmp.Or(options.MaxTokens, DefaultMaxTokens), options.MaxCost}},
		observer: cmp.Or[Observer](options.Observer, unobserved{}),
		models:   map[string]*modelState{},
		servers:  map[string]*server{},
	}}
}

// Usage adds up every request whose answer began, including those whose reply was unusable.
func (c *Client) Usage() schema.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.spent.total()
}

// Fatal returns what made a model unusable for the rest of the run, a refused key first, or nil.
func (c *Client) Fatal() error {
	var found error
	for _, err := range c.fatalErrors() {
		if found == nil || errors.Is(err, ErrKey) {
			found = err
		}
	}
	return found
}

// Gaps lists what stopped calls for good. Each prevents a verdict, whoever else answered.
func (c *Client) Gaps() []schema.Gap {
	var gaps []schema.Gap
	for _, err := range c.fatalErrors() {
		kind := schema.ModelFailed
		if errors.Is(err, ErrKey) {
			kind = schema.KeyRefused
		}
		gaps = append(gaps, schema.Gap{Kind: kind, Detail: err.Error()})
	}
	if err := c.budget.ranOut(); err != nil {
		gaps = append(gaps, schema.Gap{Kind: schema.BudgetSpent, Detail: err.Error()})
	}
	return gaps
}

func (c *Client) fatalErrors() []error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(c.models)) {
		if err := c.models[name].fatalError(); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

func (c *Client) stateOf(m Model) *modelState {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.models[m.String()] == nil {
		c.models[m.String()] = &modelState{pace: newPace(c.jobs), server: c.serverOf(m), dialect: m.firstDialect()}
	}
	return c.models[m.String()]
}

// serverOf needs the lock held.
func (c *Client) serverOf(m Model) *server {
	address := cmp.Or(m.provider.baseURL, m.provider.name)
	if c.servers[address] == nil {
		c.servers[address] = newServer(m.provider, c.jobs)
	}
	return c.servers[address]
}

// Jobs is the most calls that may be in flight.
func (c *Client) Jobs() int { return c.jobs }
