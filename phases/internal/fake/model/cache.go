package model

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// segment is a block of a prompt. A marked one ends a prefix to cache.
type segment struct {
	text   string
	marked bool
}

// caching is the vendor's rules for one request.
type caching struct {
	scope    string // what must be equal besides the prefix
	lookBack int    // how many blocks before a mark an entry may end
	implicit bool   // the whole prompt is written, marked or not
}

// usage counts tokens. Those read from and written to the cache are part of the input.
type usage struct{ input, read, written, output int }

const (
	shortestCached = 1024 // tokens
	mostMarks      = 4
	// readingTime passes before a response begins and its entries can be read, so requests that start together all miss.
	readingTime = 100 * time.Millisecond
)

type entry [sha256.Size]byte

// useCache reads the longest prefix that is cached and writes those that are marked. It returns when the response may begin.
func (s *Server) useCache(asked chat) (read, written int) {
	segments, rules := asked.segments(), asked.caching
	prefix, size := sha256.Sum256([]byte(asked.Model+rules.scope)), 0
	var entries []entry
	s.mu.Lock()
	s.forgetIfAsked()
	for i, block := range segments {
		prefix, size = sha256.Sum256(append(prefix[:], block.text...)), size+len(block.text)
		marked := block.marked || rules.implicit && i == len(segments)-1
		reachable := marked || slices.ContainsFunc(segments[i:min(len(segments), i+1+rules.lookBack)], func(later segment) bool { return later.marked })
		switch tokens := size / 4; {
		case s.cached[prefix] && reachable:
			read, written = tokens, 0
		case marked && tokens >= shortestCached:
			entries, written = append(entries, prefix), tokens-read
		}
	}
	s.mu.Unlock()
	if len(entries) > 0 {
		time.Sleep(readingTime)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range entries {
		s.cached[e] = true
	}
	return read, written
}

func (c chat) checkMarks() error {
	marks := slices.DeleteFunc(c.segments(), func(s segment) bool { return !s.marked })
	if c.caching.lookBack > 0 && len(marks) > mostMarks {
		return errors.New("a maximum of 4 blocks with cache_control may be provided")
	}
	return nil
}

func (s *Server) cacheLog() string { return filepath.Join(s.dir, "log", "cached") }

// forgetIfAsked starts again with a cold cache once log/cached is removed. It needs the lock held.
func (s *Server) forgetIfAsked() {
	if file, err := os.OpenFile(s.cacheLog(), os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		_ = file.Close()
		s.reviewers, s.cached = usage{}, map[entry]bool{}
	}
}

// count adds a reviewer's request to log/cached.
func (s *Server) count(name string, used usage) error {
	if !strings.HasPrefix(name, "review/") {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reviewers.input += used.input
	s.reviewers.read += used.read
	return os.WriteFile(s.cacheLog(), fmt.Appendf(nil, "%d%% of %d\n", 100*s.reviewers.read/max(1, s.reviewers.input), s.reviewers.input), 0o644)
}
