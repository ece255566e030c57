package llm

import (
	"context"

	"gh-review/phases/internal/work"
	"gh-review/schema"
)

// Needy is a reply that may ask to see more before it commits itself.
type Needy interface {
	schema.Reply
	Needs() []string
}

// AskServed is Ask with one chance to ask for more. A second request is ignored, so calls are bounded.
func AskServed[R Needy](ctx context.Context, c *Client, call Call, sense func(R) error, serve func(need []string) work.Prompt) (R, error) {
	reply, err := Ask(ctx, c, call, func(reply R) error {
		if len(reply.Needs()) > 0 {
			return nil
		}
		return sense(reply)
	})
	if err != nil || len(reply.Needs()) == 0 {
		return reply, err
	}
	call.Prompt = serve(reply.Needs())
	return Ask(ctx, c, call, sense)
}
