package llm

import "gh-review/schema"

// tokens is what one request consumed. Those read from and written to the cache are part of the input.
type tokens struct {
	input, cached, written, output int
	reported                       *float64 // its cost in USD, if the provider said
}

// price is in USD per million tokens. Read and Write are those of the cache.
type price struct{ Input, Output, Read, Write float64 }

func (p price) of(used tokens) float64 {
	plain := max(0, used.input-used.cached-used.written)
	return (float64(plain)*p.Input + float64(used.cached)*p.Read + float64(used.written)*p.Write + float64(used.output)*p.Output) / 1e6
}

// cost is what a request cost in USD. If that is not known, it is the most that it may have.
func (m Model) cost(used tokens) (usd float64, known bool) {
	switch {
	case used.reported != nil && (m.price == nil || m.provider.name == openRouter):
		return *used.reported, !m.provider.isAgent() // a plan is not billed by the call
	case m.price != nil:
		return m.price.of(used), true
	}
	return dearest().of(used), false
}

// usageTotal adds up requests.
type usageTotal struct {
	usage    schema.Usage
	cost     float64
	unpriced bool
}

// add reports the tokens that the provider counted, and the cost of those that it bills.
func (t *usageTotal) add(m Model, used, billed tokens) {
	t.usage.Calls++
	t.usage.InputTokens += used.input
	t.usage.CachedTokens += used.cached
	t.usage.OutputTokens += used.output
	usd, known := m.cost(billed)
	t.cost += usd
	t.unpriced = t.unpriced || !known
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
		input := call.Model.tokensIn(call.Prompt.Size())
		planned[i] = schema.Call{Name: call.Name(), Model: call.Model.String(), InputTokens: input}
		used := tokens{input: input, output: replyTokens}
		sum.add(call.Model, used, used)
	}
	return planned, sum.total()
}
