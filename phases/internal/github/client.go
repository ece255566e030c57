// Package github is the one place that talks to GitHub's API. It uses gh's own
// token, hosts and settings, and turns GitHub's refusals into errors that name
// the cause and the next step.
package github

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/cli/go-gh/v2/pkg/api"
	"github.com/cli/go-gh/v2/pkg/auth"
)

const (
	requestTimeout = time.Minute
	readAttempts   = 3
	readPause      = 250 * time.Millisecond
)

// Client talks to one GitHub host as the user who is logged in to gh.
type Client struct {
	host    string
	rest    *api.RESTClient
	graphQL *api.GraphQLClient
}

// New returns a client for host, or for gh's default host if host is empty.
// It sends no request. Without a token it wraps ErrLogin.
func New(host string) (*Client, error) {
	if host == "" {
		host, _ = auth.DefaultHost()
	}
	token, _ := auth.TokenForHost(host)
	if token == "" {
		return nil, explain(ErrLogin, "not logged in to %s: run `%s`", host, loginCommand(host))
	}
	options := api.ClientOptions{Host: host, AuthToken: token, Timeout: requestTimeout}
	rest, restErr := api.NewRESTClient(options)
	graphQL, graphQLErr := api.NewGraphQLClient(options)
	if err := cmp.Or(restErr, graphQLErr); err != nil {
		return nil, fmt.Errorf("check gh's settings for %s: %w", host, err)
	}
	return &Client{host: host, rest: rest, graphQL: graphQL}, nil
}

func loginCommand(host string) string {
	if host == "github.com" {
		return "gh auth login"
	}
	return "gh auth login --hostname " + host
}

type variables = map[string]any

// read runs a GraphQL query, again if it gets no answer.
func (c *Client) read(ctx context.Context, query string, vars variables, reply any) error {
	for attempt := 1; ; attempt++ {
		err := c.classify(ctx, c.graphQL.DoWithContext(ctx, query, vars, reply))
		if !errors.Is(err, ErrUnanswered) || attempt == readAttempts {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Duration(attempt) * readPause):
		}
	}
}

// write sends a REST request exactly once. GitHub has no idempotency key, so
// only the caller can find out whether an unanswered write was stored.
func (c *Client) write(ctx context.Context, method, path string, request, reply any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	return c.classify(ctx, c.rest.DoWithContext(ctx, method, path, bytes.NewReader(body), reply))
}

// mutate sends a GraphQL mutation exactly once, like write. A refusal says what the token needs.
func (c *Client) mutate(ctx context.Context, mutation string, input variables, reply any, needs string) error {
	err := c.graphQL.DoWithContext(ctx, mutation, variables{"input": input}, reply)
	return c.needing(c.classify(ctx, err), needs)
}

// page is one page of a GraphQL connection.
type page[T any] struct {
	Nodes    []T
	PageInfo struct {
		HasNextPage bool
		EndCursor   string
	}
}

// readPages runs a query that takes $after until the connection that pick finds
// in its reply ends. A page that fails fails the whole read.
func readPages[Reply, T any](ctx context.Context, c *Client, query string, vars variables, pick func(Reply) page[T]) ([]T, error) {
	var nodes []T
	for {
		var reply Reply
		if err := c.read(ctx, query, vars, &reply); err != nil {
			return nil, err
		}
		current := pick(reply)
		nodes = append(nodes, current.Nodes...)
		if !current.PageInfo.HasNextPage {
			return nodes, nil
		}
		if vars["after"] == current.PageInfo.EndCursor {
			return nil, fmt.Errorf("%s sent the same page twice: try again later", c.host)
		}
		vars["after"] = current.PageInfo.EndCursor
	}
}
