package llm

import "gh-review/schema"

// tokens is what one request consumed. Those read from and written to the cache are part of the input.
type tokens struct{ input, cached, written, output int }

func estimateTokens(bytes int) int { return (bytes + 3) / 4 }

// usageTotal adds up requests.
type usageTotal struct {
	usage    schema.Usage
	cost     float64
	unpriced bool
}

func (t *usageTotal) add(m Model, used tokens) {
	t.usage.Calls++
	t.usage.InputTokens += used.input
	t.usage.CachedTokens += used.cached
	t.usage.OutputTokens += used.output
	t.cost += m.price.of(used)
	t.unpriced = t.unpriced || !m.price.known
}

func (t *usageTotal) total() schema.Usage {
	usage := t.usage
	if !t.unpriced {
		usage.CostUSD = new(t.cost)
	}
	return usage
}

// Estimate says what the calls would consume if each reply took replyTokens.
func Estimate(calls []Call, replyTokens int) ([]schema.Call, schema.Usage) {
	var sum usageTotal
	planned := make([]schema.Call, len(calls))
	for i, call := range calls {
		input := estimateTokens(call.Prompt.Size())
		planned[i] = schema.Call{Name: call.Name(), Model: call.Model.String(), InputTokens: input}
		sum.add(call.Model, tokens{input: input, output: replyTokens})
	}
	return planned, sum.total()
}
