package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/cli/go-gh/v2/pkg/api"
)

// The kinds of failure that any request can have. Test for them with errors.Is.
var (
	ErrLogin       = errors.New("login needed")
	ErrNotFound    = errors.New("not found")
	ErrForbidden   = errors.New("permission needed")
	ErrRateLimited = errors.New("rate limit reached")
	// ErrRefused is a request that GitHub understood and found invalid.
	ErrRefused = errors.New("request refused")
	// ErrUnanswered is a server error or a lost connection. A write may have been stored.
	ErrUnanswered = errors.New("no answer")
)

// failure is an error of a known kind whose text stands on its own.
type failure struct {
	kind error
	text string
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.kind }

func explain(kind error, format string, args ...any) error {
	return failure{kind, fmt.Sprintf(format, args...)}
}

func (c *Client) classify(ctx context.Context, err error, headers http.Header) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if httpErr, ok := errors.AsType[*api.HTTPError](err); ok {
		return c.classifyStatus(httpErr)
	}
	if queryErr, ok := errors.AsType[*api.GraphQLError](err); ok {
		return c.classifyQuery(queryErr, headers)
	}
	return explain(ErrUnanswered, "no answer from %s (%v): check the connection and try again", c.host, err)
}

func (c *Client) classifyStatus(err *api.HTTPError) error {
	said := strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", err.StatusCode, strings.ReplaceAll(err.Message, "\n", ": ")), ": ")
	switch status := err.StatusCode; {
	case status == http.StatusUnauthorized:
		return explain(ErrLogin, "%s rejected the token (%s): run `%s`", c.host, said, loginCommand(c.host))
	case rateLimited(err):
		return limited{c.host, statedWait(err.Headers)}
	case status == http.StatusForbidden:
		return c.forbidden(said)
	case status == http.StatusNotFound:
		return explain(ErrNotFound, "%s has no API at %s: check the host's name", c.host, err.RequestURL)
	case status >= http.StatusInternalServerError:
		return explain(ErrUnanswered, "%s failed (%s): try again later", c.host, said)
	case status == http.StatusUnprocessableEntity:
		return explain(ErrRefused, "%s refused the request (%s)", c.host, said)
	}
	return err
}

// classifyQuery reads the errors that GraphQL reports inside a 200.
func (c *Client) classifyQuery(err *api.GraphQLError, headers http.Header) error {
	switch first := err.Errors[0]; first.Type {
	case "RATE_LIMITED", "RATE_LIMIT":
		return limited{c.host, statedWait(headers)}
	case "FORBIDDEN", "INSUFFICIENT_SCOPES":
		return c.forbidden(first.Message)
	case "UNPROCESSABLE":
		return explain(ErrRefused, "%s refused the request (%s)", c.host, first.Message)
	}
	return err
}

// What a token needs, as a denial says it.
const (
	toRead     = "the `pull-requests: read` permission, or the `repo` scope"
	toWrite    = "the `pull-requests: write` permission, or the `repo` scope"
	toSettle   = "the `pull-requests: write` and `contents: write` permissions, or the `repo` scope"
	toDismiss  = toWrite + ", and on a protected branch the right to dismiss reviews"
	toSeeCI    = "the `checks: read` and `statuses: read` permissions, or the `repo` scope"
	toProjects = "the `project` scope (`gh auth refresh --scopes project`), which the token of Actions never has"
)

// denial is a request that the token may not make.
type denial struct{ host, said, needs string }

func (d denial) Unwrap() error { return ErrForbidden }
func (d denial) Error() string {
	return fmt.Sprintf("%s denied access (%s): the token needs %s", d.host, d.said, d.needs)
}

func (c *Client) forbidden(said string) error { return denial{c.host, said, toRead} }

// needing corrects what a denial asks for. Any other error passes through.
func (c *Client) needing(err error, needs string) error {
	if denied, ok := errors.AsType[denial](err); ok {
		return denial{c.host, denied.said, needs}
	}
	return err
}

// rateLimited tells a limit from a missing permission, though both can be a 403.
func rateLimited(err *api.HTTPError) bool {
	return err.StatusCode == http.StatusTooManyRequests || err.StatusCode == http.StatusForbidden &&
		(err.Headers.Get("Retry-After") != "" || err.Headers.Get("X-Ratelimit-Remaining") == "0" ||
			strings.Contains(err.Message, "rate limit"))
}
