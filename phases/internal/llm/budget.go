package llm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// DefaultMaxTokens is the budget of a run that sets none.
const DefaultMaxTokens = 4_000_000

// UsualReplyTokens is a guess at a reply's length, reasoning included.
const UsualReplyTokens = 1200

var errBudget = errors.New("the budget ran out")

// PriceNotes says how --max-cost counts each model that has no price.
func (r Roles) PriceNotes(userFile string) []string {
	var notes []string
	for _, m := range append([]Model{r.First, r.Second, r.Adjudicator}, slices.Collect(maps.Values(r.Reviewers))...) {
		if m.price == nil {
			notes = append(notes, fmt.Sprintf("%s has no known price, so --max-cost counts what its provider reports, or else the dearest "+
				"known price ($%g in and $%g out per million tokens); set its `price` in %s", m, dearest().Input, dearest().Output, userFile))
		}
	}
	slices.Sort(notes)
	return slices.Compact(notes)
}

// amount is tokens and what they cost, in USD.
type amount struct {
	tokens int
	cost   float64
}

func amountOf(m Model, used tokens) amount {
	usd, _ := m.cost(used)
	return amount{used.input + used.output, usd}
}

func (a amount) plus(b amount) amount { return amount{a.tokens + b.tokens, a.cost + b.cost} }

// budget admits a request if a usual reply to it fits beside the longest replies to
// those in flight. So a run passes its limit by less than one reply.
type budget struct {
	limit amount // a cost of 0 is no limit

	mu       sync.Mutex
	spent    amount
	held     amount
	inFlight int
	settled  signal
	err      error
}

// reserve waits until the request fits, and returns what it holds for it.
func (b *budget) reserve(ctx context.Context, req request) (amount, error) {
	input := req.model.tokensIn(req.size())
	usual := amountOf(req.model, tokens{input: input, output: min(req.room, UsualReplyTokens)})
	longest := amountOf(req.model, tokens{input: input, output: req.room})
	b.mu.Lock()
	defer b.mu.Unlock()
	// Once one request is refused, so are all: later ones would be asked about an unfinished round.
	for b.err == nil {
		passed := b.passedBy(b.spent.plus(b.held).plus(usual))
		switch {
		case passed == "":
			b.held, b.inFlight = b.held.plus(longest), b.inFlight+1
			return longest, nil
		case b.inFlight > 0:
			if err := b.awaitSettlement(ctx); err != nil {
				return amount{}, err
			}
		case b.spent.tokens == 0:
			b.err = fmt.Errorf("%w: one call of about %d tokens would pass %s; raise it", errBudget, usual.tokens, passed)
		default:
			b.err = fmt.Errorf("%w: another call would pass %s; run again to go on from the stored replies, or raise it", errBudget, passed)
		}
	}
	return amount{}, b.err
}

func (b *budget) passedBy(total amount) (flag string) {
	switch {
	case b.limit.cost > 0 && total.cost > b.limit.cost:
		return fmt.Sprintf("--max-cost %g", b.limit.cost)
	case total.tokens > b.limit.tokens:
		return fmt.Sprintf("--max-tokens %d", b.limit.tokens)
	}
	return ""
}

func (b *budget) awaitSettlement(ctx context.Context) error {
	settled := b.settled.next()
	b.mu.Unlock()
	defer b.mu.Lock()
	select {
	case <-settled:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *budget) settle(held, used amount) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent, b.held, b.inFlight = b.spent.plus(used), b.held.plus(amount{-held.tokens, -held.cost}), b.inFlight-1
	b.settled.send()
}

func (b *budget) ranOut() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.err
}

func (r request) size() int {
	size := 0
	for _, text := range r.texts() {
		size += len(text)
	}
	return size
}

// billed is what an answer is paid by: an estimate if the endpoint counts nothing.
func (r request) billed(answer completion) tokens {
	used := answer.used
	if used.input <= 0 {
		used.input, used.output = r.model.tokensIn(r.size()), r.model.tokensIn(len(answer.content))
	}
	return used
}
