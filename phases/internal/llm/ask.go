package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gh-review/phases/internal/secret"
	"gh-review/phases/internal/work"
	"gh-review/schema"
)

const maxAttempts = 3

// Call is one question to one model.
type Call struct {
	Phase, Chunk, Reviewer string
	Model                  Model
	Prompt                 work.Prompt
}

// Name is PHASE[/CHUNK][/REVIEWER].
func (c Call) Name() string { return joinPresent("/", c.Phase, c.Chunk, c.Reviewer) }

func joinPresent(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// Ask returns a reply that fits R's schema and passes sense, which may be nil.
// A reply that does not goes back to the model with its errors.
func Ask[R schema.Reply](ctx context.Context, c *Client, call Call, sense func(R) error) (R, error) {
	var reply R
	err := c.run(ctx, call, reply.SchemaName(), func(content string) error {
		decoded, err := decode[R](content)
		if err == nil && sense != nil {
			err = sense(decoded)
		}
		if err == nil {
			reply = decoded
		}
		return err
	})
	return reply, err
}

func (c *Client) run(ctx context.Context, call Call, schemaName string, accept func(content string) error) error {
	var compact bytes.Buffer
	if err := json.Compact(&compact, schema.JSON(schemaName)); err != nil {
		return fmt.Errorf("schema %s: %w", schemaName, err)
	}
	key := call.Key()
	if c.recall(key, accept) {
		return nil
	}
	if err := c.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.slots.Release(1)

	c.observer.CallStarted(call.Name(), call.Model.String())
	err := c.converse(ctx, request{
		name:       call.Name(),
		model:      call.Model,
		system:     call.Prompt.System,
		turns:      []string{joinPresent("\n\n", call.Prompt.Shared, call.Prompt.Task)},
		shared:     len(call.Prompt.Shared),
		images:     call.Prompt.Images,
		schemaName: schemaName,
		schema:     compact.Bytes(),
		room:       call.Model.firstRoom(),
	}, c.keeping(key, call.Name(), accept))
	c.observer.CallFinished(call.Name(), err)
	return err
}

// converse asks until a reply is accepted or the attempts are used up.
func (c *Client) converse(ctx context.Context, req request, accept func(content string) error) error {
	m := req.model
	for attempt := 1; ; attempt++ {
		answer, err := c.send(ctx, req)
		if err != nil {
			return err
		}
		var problem error
		switch {
		case answer.refusal != "":
			return fmt.Errorf("%s refused to answer (%s); try another --model", m, m.quote(answer.refusal))
		case req.wasShortened(answer.used.input):
			err := req.shortened(answer.used.input)
			c.lessonsOf(m).limit(limits{prompt: answer.used.input}, err)
			return err
		case answer.cutOff:
			problem = fmt.Errorf("%w: the reply was cut off at %d tokens", ErrTooLarge, answer.room)
			req.room = min(2*req.room, m.mostRoom())
		case strings.TrimSpace(answer.content) == "":
			problem = errors.New("the reply was empty")
		default:
			rejection := accept(answer.content)
			if rejection == nil {
				return nil
			}
			if schema.Validate(req.schemaName, []byte(answer.content)) != nil {
				c.lessonsOf(m).step(schemaInPrompt) // the endpoint does not enforce it
			}
			problem = errors.New(m.quote(rejection.Error()))
			req.turns = []string{req.turns[0], secret.Mask(answer.content), req.repair(rejection)}
		}
		if attempt == maxAttempts {
			return fmt.Errorf("%s gave no usable reply in %d attempts (%w); try again or choose another --model", m, maxAttempts, problem)
		}
		c.observer.CallWaiting(req.name, fmt.Sprintf("%v; asking again", problem))
	}
}

// repair repeats the schema, since an endpoint that ignores response_format never showed it to the model.
func (r request) repair(rejection error) string {
	return fmt.Sprintf("That reply cannot be used: %v\n\nSend the whole reply again, corrected: %s", rejection, r.describeReply())
}
