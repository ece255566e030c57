// Package retry says how long to wait before a request is sent again.
package retry

import (
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// After reads the wait that a response asks for, in seconds or as a date.
func After(header http.Header) (wait time.Duration, stated bool) {
	const longestSeconds = 1e9 // more would overflow a Duration
	written := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(written, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, longestSeconds) * float64(time.Second)), true
	}
	if end, err := http.ParseTime(written); err == nil {
		return Until(header, end), true
	}
	return 0, false
}

// Until measures the time to a moment by the server's clock, since this machine's may be off.
func Until(header http.Header, end time.Time) time.Duration {
	now, err := http.ParseTime(header.Get("Date"))
	if err != nil {
		now = time.Now()
	}
	return max(0, end.Sub(now))
}

// Backoff doubles the first wait with each retry made. Its spread keeps
// requests that failed together from returning together.
func Backoff(first time.Duration, retries int) time.Duration {
	wait := first << retries
	return wait + rand.N(wait/4)
}

// Sleep waits, unless the context ends first.
func Sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
		return nil
	}
}
