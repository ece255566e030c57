package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/anthropics/anthropic-sdk-go/v2"

	"gh-review/phases/internal/work"
)

// backend sends one request in one protocol. It never retries, repairs or stores.
type backend interface {
	name() string
	// root is a base URL without the endings that users may or may not write.
	root(baseURL string) string
	// steps is those that change its requests.
	steps() dialect
	// complete returns an answer, whatever its content, or else a *failure and as much of an answer as came.
	complete(ctx context.Context, req request) (completion, error)
}

type role string

const (
	user      role = "user"
	assistant role = "assistant"
)

type message struct {
	role   role
	text   string
	images []work.Image // shown before the text
	// blocks is a reply as the Messages API sent it. Its thinking is signed, and goes back unchanged or not at all.
	blocks []anthropic.ContentBlockParamUnion
}

// request is a conversation so far, which begins and ends with a message of the user's.
type request struct {
	name       string
	model      Model
	system     string
	messages   []message
	shared     int  // bytes at the start of the first message that other calls have too
	looksUp    bool // the call has look-ups
	final      bool // no further look-up will be served
	dialect    dialect
	schemaName string
	schema     json.RawMessage
	described  bool   // a message spells the schema out
	room       int    // tokens for the reply
	begun      func() // called for each piece of a streamed answer
	interim    func(content string)
}

// followedBy appends a reply and the answer to it. Earlier messages never change, so that providers can cache them.
func (r request) followedBy(reply message, answer string) request {
	r.messages = slices.Concat(r.messages, []message{reply, {role: user, text: answer}})
	return r
}

// texts is all that the model reads.
func (r request) texts() []string {
	texts := []string{r.system}
	for _, m := range r.messages {
		texts = append(texts, m.text)
	}
	return texts
}

func (r request) describeReply() string {
	return fmt.Sprintf("one JSON object that fits this `%s` schema, and nothing else.\n%s", r.schemaName, r.schema)
}

// completion is a back end's answer, before anyone has judged its content.
type completion struct {
	content string
	blocks  []anthropic.ContentBlockParamUnion
	refusal string
	cutOff  bool
	room    int // that the reply had
	used    tokens
}
