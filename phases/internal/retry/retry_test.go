package retry

import (
	"net/http"
	"testing"
	"time"
)

func TestAfter(t *testing.T) {
	const now = "Fri, 25 Dec 2026 09:00:00 GMT"
	for written, want := range map[string]time.Duration{
		"30": 30 * time.Second, "0": 0, "1.5": 1500 * time.Millisecond, "1e30": 1e9 * time.Second,
		"Fri, 25 Dec 2026 09:01:00 GMT": time.Minute, "Fri, 25 Dec 2026 08:00:00 GMT": 0,
	} {
		if got, stated := After(http.Header{"Retry-After": {written}, "Date": {now}}); got != want || !stated {
			t.Errorf("%q: got %v, %t; want %v", written, got, stated, want)
		}
	}
	for _, written := range []string{"", "soon", "-1", "NaN"} {
		if got, stated := After(http.Header{"Retry-After": {written}}); stated {
			t.Errorf("%q was read as %v", written, got)
		}
	}
}

func TestBackoffDoubles(t *testing.T) {
	for retries, least := range []time.Duration{time.Second, 2 * time.Second, 4 * time.Second} {
		if got := Backoff(time.Second, retries); got < least || got >= least*5/4 {
			t.Errorf("after %d retries: %v", retries, got)
		}
	}
}
