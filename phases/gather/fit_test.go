package gather

import (
	"strings"
	"testing"

	"gh-review/phases/internal/work"
)

func TestLogsShareTheirRoom(t *testing.T) {
	const budget, notice = 1000, len("\n[cut: 9999 bytes]\n")
	long := func(name string) string { return name + strings.Repeat(".", 4000) + name }
	checks := []work.CheckRun{{Log: long("a")}, {}, {Log: long("a")}, {Log: "short"}, {Log: long("b")}, {Log: long("c")}, {Log: long("d")}}
	fitLogs(checks, budget)
	var ends string
	total := 0
	for _, check := range checks {
		if check.Log != "" {
			ends += check.Log[:1] + check.Log[len(check.Log)-1:] + " "
			total += len(check.Log)
		}
	}
	if ends != "aa st bb cc " || checks[3].Log != "short" || total > budget+3*notice || total < budget*9/10 {
		t.Errorf("kept %d bytes: %+v", total, checks)
	}
}
