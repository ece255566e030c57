package shop

import "testing"

func TestTotal(t *testing.T) {
	for code, want := range map[string]int{"": 2000, "WELCOME": 1800, "STAFF": 1400} {
		if got, err := Total(2000, code); got != want || err != nil {
			t.Errorf("Total(2000, %q) = %d, %v; want %d", code, got, err, want)
		}
	}
}
