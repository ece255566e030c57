package llm

import "gh-review/schema"

// tokens is what one request consumed. Those read from and written to the cache are part of the input.
type tokens struct{ input, cached, written, output int }

func estimateTokens(bytes int) int { return (bytes + 3) / 4 }

// ledger adds up requests.
type ledger struct {
	usage    schema.Usage
	cost     float64
	unpriced bool
}

func (l *ledger) add(m Model, used tokens) {
	l.usage.Calls++
	l.usage.InputTokens += used.input
	l.usage.CachedTokens += used.cached
	l.usage.OutputTokens += used.output
	l.cost += m.price.of(used)
	l.unpriced = l.unpriced || !m.price.known
}

func (l *ledger) total() schema.Usage {
	usage := l.usage
	if !l.unpriced {
		usage.CostUSD = new(l.cost)
	}
	return usage
}

// Estimate says what the calls would consume if each reply took replyTokens.
func Estimate(calls []Call, replyTokens int) ([]schema.Call, schema.Usage) {
	var sum ledger
	planned := make([]schema.Call, len(calls))
	for i, call := range calls {
		input := estimateTokens(call.Prompt.Size())
		planned[i] = schema.Call{Name: call.Name(), Model: call.Model.String(), InputTokens: input}
		sum.add(call.Model, tokens{input: input, output: replyTokens})
	}
	return planned, sum.total()
}
