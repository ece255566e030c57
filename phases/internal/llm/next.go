package llm

import "sync"

// NextReview readies the client for another review, once no call is in flight. What is left of
// the budget carries over, with all that was learned of the providers' limits. Usage and gaps
// start anew, so that a review that needs no call does not lose its verdict to another's failure.
func (c *Client) NextReview() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spent = usageTotal{}
	c.reused.Store(0)
	c.budget.err = nil
	for _, state := range c.models {
		state.fatal = nil
		state.ending = sync.Once{}
	}
}
