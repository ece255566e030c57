package llm

import "sync"

// Aside is for calls that are no part of the review, made while no other is in flight. They count
// against its budget. But once end is called, what stopped them leaves no gap in the review.
func (c *Client) Aside() (end func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ranOut := c.budget.err
	failed := map[string]bool{}
	for name, state := range c.models {
		failed[name] = state.fatal != nil
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.budget.err = ranOut
		for name, state := range c.models {
			if !failed[name] {
				state.fatal = nil
				state.ending = sync.Once{}
			}
		}
	}
}
