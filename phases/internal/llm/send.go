package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"gh-review/phases/internal/retry"
)

const (
	maxRetries     = 3
	limitedRetries = 5 // with a reviewer's second pass, their waits outlast a per-minute limit
	longestWait    = 2 * time.Minute
)

// send gets one completion, and returns the request as it was sent. It steps down from what the model refuses, and retries what may pass.
func (c *Client) send(ctx context.Context, req request) (request, completion, error) {
	state := c.stateOf(req.model)
	req.begun = state.prefixes.await(ctx, req)
	defer req.begun()
	var forms search
	for retries := 0; ; {
		try := c.inTurn(ctx, req, &forms)
		failed, isFailure := errors.AsType[*failure](try.err)
		switch {
		case try.err == nil:
			for _, news := range state.accept(req.model, forms.trial) {
				c.observer.CallWaiting(req.name, news)
			}
			return try.sent, try.answer, nil
		case !isFailure || try.began.IsZero():
			return req, completion{}, try.err
		case state.makeRoom(try.sent, failed):
			c.observer.CallWaiting(req.name, fmt.Sprintf("%s has less room than assumed; asking for a shorter reply", req.model))
			continue
		case failed.refusal != "" && state.stepDown(&forms, req, try.sent, failed):
			continue
		case failed.refusal != "" && failed.retries == 0:
			failed = forms.first
		case failed.slow && state.server.relieve(try.began):
			c.observer.CallWaiting(req.name, fmt.Sprintf("%v; retrying with fewer calls at a time", failed))
			continue
		}
		if retries >= failed.retries {
			return req, completion{}, state.giveUp(ctx, req.model, failed)
		}
		if err := c.await(ctx, req, failed, failed.wait(retries), try.began); err != nil {
			return req, completion{}, err
		}
		retries++
	}
}

func (c *Client) await(ctx context.Context, req request, failed *failure, wait time.Duration, began time.Time) error {
	if wait > longestWait {
		return &failure{cause: fmt.Errorf("%w; try again in %s", failed.cause, wait.Round(time.Second))}
	}
	news := fmt.Sprintf("%v; retrying in %s", failed, wait.Round(time.Second))
	if failed.limited {
		news += fmt.Sprintf(", %d at a time", c.stateOf(req.model).pace.slow(began, wait))
	}
	c.observer.CallWaiting(req.name, news)
	return retry.Sleep(ctx, wait)
}

// attempt is one request and what came of it.
type attempt struct {
	sent   request
	began  time.Time // zero if it was held back: there is then nothing to learn, and nothing to retry
	answer completion
	err    error
}

// inTurn fits a request to its model and sends it. Only this holds one of the --jobs
// slots, so that a call that sleeps or looks code up keeps no other waiting.
func (c *Client) inTurn(ctx context.Context, req request, forms *search) (try attempt) {
	state := c.stateOf(req.model)
	for _, p := range []*pace{state.pace, state.server.pace} {
		if err := p.enter(ctx); err != nil {
			return attempt{err: err}
		}
		defer func() { p.leave(try.err == nil) }()
	}
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return attempt{err: err}
	}
	defer c.slots.Release(1)
	sent, err := state.adapt(req, forms)
	if err = cmp.Or(c.StoreError(), err); err != nil {
		return attempt{err: err}
	}
	c.observer.CallStarted(req.name, req.model.String())
	try = attempt{sent: sent, began: time.Now()}
	try.answer, try.err = c.withinLimits(ctx, sent)
	return try
}

// withinLimits makes one request, within the budget and the time limit.
func (c *Client) withinLimits(ctx context.Context, req request) (completion, error) {
	held, err := c.budget.reserve(ctx, req)
	if err != nil {
		return completion{}, err
	}
	var used amount
	defer func() { c.budget.settle(held, used) }()
	limited, clock := c.stateOf(req.model).server.start(ctx, c.timeout, c.jobs)
	release := req.begun
	time.AfterFunc(longestLead, release)
	begun := false
	req.begun = func() {
		begun = true
		clock.begin()
		release()
	}
	answer, err := req.model.provider.backend.complete(limited, req)
	clock.stop(err == nil)
	if err == nil || begun || answer.used.input > 0 { // an answer that breaks off is paid for too
		billed := req.billed(answer)
		used = amountOf(req.model, billed)
		c.mu.Lock()
		c.spent.add(req.model, answer.used, billed)
		c.mu.Unlock()
	}
	switch {
	case err == nil:
		answer.room = req.room
		if len(answer.content) > maxReplyBytes {
			err = oversize(req.model)
		}
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(context.Cause(limited), errTimeout):
		err = &failure{retries: 1, retryAfter: new(time.Duration), slow: true, cause: fmt.Errorf("%s did not answer within %s", req.model, c.timeout)}
	}
	return answer, err
}
