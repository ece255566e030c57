package llm

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	maxRetries     = 3
	limitedRetries = 5 // with a reviewer's second pass, their waits outlast a per-minute limit
	longestWait    = 2 * time.Minute
)

// send gets one completion. It steps down from what the model refuses, and retries what may pass.
func (c *Client) send(ctx context.Context, req request) (completion, error) {
	learned := c.lessonsOf(req.model)
	for retries := 0; ; {
		began, err := learned.pace.enter(ctx)
		if err != nil {
			return completion{}, err
		}
		var answer completion
		if req, err = learned.adapt(req); err != nil {
			learned.pace.leave(false)
			return answer, err
		}
		answer, err = c.attempt(ctx, req)
		learned.pace.leave(err == nil)
		failed, isFailure := errors.AsType[*failure](err)
		if !isFailure {
			return answer, err
		}
		if again, news := learned.learn(req, failed); again {
			if news != "" {
				c.observer.CallWaiting(req.name, news)
			}
			continue
		}
		if retries >= failed.retries {
			if failed.fatal {
				learned.giveUp(failed)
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
		news += fmt.Sprintf(", %d at a time", c.lessonsOf(req.model).pace.slow(began, wait))
	}
	c.observer.CallWaiting(req.name, news)
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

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
	answer, err := complete(limited, req)
	switch {
	case err == nil:
		used, answer.room = req.charge(answer), req.room
		c.mu.Lock()
		defer c.mu.Unlock()
		c.spent.add(req.model, answer.used)
	case ctx.Err() != nil:
		err = ctx.Err()
	case limited.Err() != nil:
		err = &failure{retries: 1, retryAfter: "0", slow: true, cause: fmt.Errorf("%s did not answer within %s", req.model, c.timeout)}
	}
	return answer, err
}
