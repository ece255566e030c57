package llm

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"gh-review/schema"
)

// part is a run of text. A marked one ends a prefix that the provider is asked to cache.
type part struct {
	text   string
	marked bool
}

// systemPart is marked in every call: it is short, and each call of its kind starts with it.
func (r request) systemPart() part { return part{r.system, !r.dialect.has(noCacheMarks)} }

// parts divides a message of the user's, in the same way at every turn. Writing to a cache costs extra, so
// only a call with look-ups marks any: the shared text, the last turn's end to read, and this one's to write.
// With the system prompt that makes four, the most that providers take.
func (r request) parts(i int) []part {
	text, last := r.messages[i].text, len(r.messages)-1
	marks := r.looksUp && !r.dialect.has(noCacheMarks)
	markEnd := marks && (i == last-2 || i == last && !r.final)
	if i > 0 || r.shared == 0 || strings.TrimSpace(text[r.shared:]) == "" {
		return []part{{text, markEnd}}
	}
	return []part{{text[:r.shared], marks}, {text[r.shared:], markEnd}}
}

// prefixKey is the same for calls that start alike.
func (r request) prefixKey() string {
	return fmt.Sprintf("%.32s", schema.Hash(r.system, r.messages[0].text[:r.shared], r.schemaName))
}

// worthWaiting reports whether the request would cost less after another with its prefix.
func (r request) worthWaiting() bool {
	const shortestCached = 1024 // tokens
	m := r.model
	discounted := m.price == nil || m.price.Read < m.price.Input
	return m.provider.caches && discounted && r.looksUp && m.tokensIn(len(r.system)+r.shared) >= shortestCached
}

// longestLead bounds the wait for a first answer that is not streamed, or does not come.
const longestLead = 30 * time.Second

// prefixes has a channel for each prefix that was sent to a model. It is closed once the prefix is as cached as it will be.
type prefixes struct{ sent sync.Map }

// await holds a request until the first with its prefix has begun its answer, since only then can the cache be read.
// That first one is not held, and calls release. For the others, release does nothing.
func (p *prefixes) await(ctx context.Context, req request) (release func()) {
	if !req.worthWaiting() {
		return func() {}
	}
	own := make(chan struct{})
	first, found := p.sent.LoadOrStore(req.prefixKey(), own)
	if !found {
		return sync.OnceFunc(func() { close(own) })
	}
	select {
	case <-first.(chan struct{}):
	case <-ctx.Done():
	}
	return func() {}
}
