package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"gh-review/phases/internal/work"
)

const maxReplyBytes = 4 << 20

// backend sends one request in one protocol. It never retries, repairs or stores.
type backend interface {
	name() string
	// complete returns an answer, whatever its content, or else a *failure.
	complete(ctx context.Context, req request) (completion, error)
}

type role string

const (
	user      role = "user"
	assistant role = "assistant"
)

type message struct {
	role role
	text string
}

// request is a conversation so far, which begins and ends with a message of the user's.
type request struct {
	name       string
	model      Model
	system     string
	messages   []message
	shared     int          // bytes at the start of the first message that other calls have too
	images     []work.Image // shown with the first message
	dialect    dialect
	schemaName string
	schema     json.RawMessage
	room       int // tokens for the reply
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
	refusal string
	cutOff  bool
	room    int // that the reply had
	used    tokens
}
