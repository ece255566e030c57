package store

import (
	"encoding/json"
	"os"
	"path/filepath"

	"gh-review/schema"
)

// storedReply is a model's reply. The sum tells a damaged file from a valid one that says something else.
type storedReply struct {
	Version int    `json:"version"`
	Call    string `json:"call"`
	Content string `json:"content"`
	Sum     string `json:"sum"`
}

// Reply returns the reply that is stored under the hash of its input. A damaged one counts as missing.
func (t Target) Reply(key string) (string, bool) {
	var reply storedReply
	data, err := os.ReadFile(t.replyFile(key))
	intact := err == nil && json.Unmarshal(data, &reply) == nil && reply.Sum == schema.Hash(reply.Content)
	return reply.Content, intact
}

// SaveReply stores a reply that was paid for.
func (t Target) SaveReply(key, call, content string) error {
	data, err := schema.Marshal(storedReply{schema.StoreVersion, call, content, schema.Hash(content)})
	if err != nil {
		return err
	}
	return writeFile(t.replyFile(key), data)
}

func (t Target) replyFile(key string) string { return filepath.Join(t.Replies(), key+".json") }
