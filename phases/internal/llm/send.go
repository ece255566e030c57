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

// send gets one completion. It steps down from what the model refuses, and retries what may pass.
func (c *Client) send(ctx context.Context, req request) (completion, error) {
	state := c.stateOf(req.model)
	for retries := 0; ; {
		began, err := state.pace.enter(ctx)
		if err != nil {
			return completion{}, err
		}
		sent, answer, err := c.inSlot(ctx, req)
		state.pace.leave(err == nil)
		if held, ok := errors.AsType[notSent](err); ok {
			return answer, held.error
		}
		failed, isFailure := errors.AsType[*failure](err)
		if !isFailure {
			return answer, err
		}
		if again, news := state.learn(sent, failed); again {
			if news != "" {
				c.observer.CallWaiting(req.name, news)
			}
			continue
		}
		if retries >= failed.retries {
			if failed.fatal {
				state.giveUp(failed)
			}
			return answer, failed.final()
		}
		if err := c.await(ctx, req, failed, failed.wait(retries), began); err != nil {
			return answer, err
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

// inSlot fits a request to its model and sends it. Only this holds one of the --jobs
// slots, so that a call that sleeps or looks code up keeps no other waiting.
func (c *Client) inSlot(ctx context.Context, req request) (sent request, answer completion, err error) {
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return req, answer, err
	}
	defer c.slots.Release(1)
	sent, err = c.stateOf(req.model).adapt(req)
	if err = cmp.Or(c.StoreError(), err); err != nil {
		return sent, answer, notSent{err}
	}
	c.observer.CallStarted(req.name, req.model.String())
	answer, err = c.attempt(ctx, sent)
	return sent, answer, err
}

// notSent is why a request was held back. There is nothing to learn from it, and nothing to retry.
type notSent struct{ error }

// attempt makes one request, within the budget and the time limit.
func (c *Client) attempt(ctx context.Context, req request) (completion, error) {
	held, err := c.budget.reserve(ctx, req)
	if err != nil {
		return completion{}, err
	}
	var used amount
	defer func() { c.budget.settle(held, used) }()
	limited, cancel := context.WithTimeout(ctx, c.timeout)
	defer cancel()
	answer, err := req.model.provider.backend.complete(limited, req)
	switch {
	case err == nil:
		used, answer.room = req.charge(answer), req.room
		c.mu.Lock()
		defer c.mu.Unlock()
		c.spent.add(req.model, answer.used)
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = &failure{retries: 1, retryAfter: new(time.Duration), slow: true, cause: fmt.Errorf("%s did not answer within %s", req.model, c.timeout)}
	}
	return answer, err
}
