package llm

import (
	"cmp"
	"strings"

	"gh-review/phases/internal/secret"
	"gh-review/schema"
)

// Cache keeps replies between runs.
type Cache interface {
	Reply(key string) (content string, found bool)
	SaveReply(key, call, content string) error
}

// Key identifies the question: calls with equal keys may share a reply.
func (c Call) Key() string {
	parts := []string{c.Model.String(), c.Prompt.System, cmp.Or(c.Prompt.Identity, c.Prompt.Shared), c.Prompt.Task}
	if c.Model.effort != "" {
		parts = append(parts, c.Model.effort)
	}
	for _, image := range c.Prompt.Images {
		parts = append(parts, string(image.Data))
	}
	return schema.Hash(parts...)
}

// StoredIn reports whether the cache holds a reply to the call.
func (c Call) StoredIn(cache Cache) bool {
	_, found := cache.Reply(c.Key())
	return found
}

// UseCache makes the client store each reply that it accepts. With reuse, it also
// looks there first. Call it before any call is made.
func (c *Client) UseCache(cache Cache, reuse bool) { c.cache, c.reuse = cache, reuse }

// Reused is the number of calls that a stored reply answered.
func (c *Client) Reused() int { return int(c.reused.Load()) }

// recall offers a stored reply to accept, which checks it like a new one.
func (c *Client) recall(key string, accept func(content string) error) bool {
	if !c.reuse {
		return false
	}
	content, found := c.cache.Reply(key)
	if found = found && accept(content) == nil; found {
		c.reused.Add(1)
	}
	return found
}

// masked is a reply's JSON without secrets, and without the prose around it.
func masked(content string) string {
	objects, err := outerObjects(content)
	if err != nil {
		return content // it will be refused, for this same reason
	}
	texts := make([]string, len(objects))
	for i, object := range objects {
		texts[i] = secret.MaskJSON(string(object))
	}
	return strings.Join(texts, "\n")
}

// keeping stores what accept takes. A reply that cannot be stored is still used.
func (c *Client) keeping(key, name string, accept func(content string) error) func(string) error {
	return func(content string) error {
		content = masked(content)
		err := accept(content)
		if err == nil && c.cache != nil {
			if failure := c.cache.SaveReply(key, name, content); failure != nil {
				c.observer.CallWaiting(name, failure.Error())
			}
		}
		return err
	}
}
