package cli

import (
	"testing"
	"time"
)

func TestParseSince(t *testing.T) {
	now := time.Date(2026, 3, 31, 12, 0, 0, 0, time.UTC)
	for written, want := range map[string]string{
		"12h": "2026-03-31 00:00:00", " 30D ": "2026-03-01 12:00:00", "2w": "2026-03-17 12:00:00", "1y": "2025-03-31 12:00:00",
		"2026-01-31": "2026-01-31 00:00:00", "all": "0001-01-01 00:00:00", "999999999999d": "0001-01-01 00:00:00",
	} {
		if got, err := parseSince(written, now); err != nil || got.Format(time.DateTime) != want {
			t.Errorf("%q is %v, %v; want %s", written, got, err, want)
		}
	}
	for _, written := range []string{"", "30", "d", "0d", "-3d", "3m", "1.5d", "3dd", "2026-02-30", "yesterday"} {
		if got, err := parseSince(written, now); err == nil {
			t.Errorf("%q is %v, want an error", written, got)
		}
	}
}
