package gather

import (
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
)

const exited = "##[error]Process completed with exit code 1.\n"

func ran(command, output string) string {
	return fmt.Sprintf("##[group]Run %s\n\x1b[36;1m%[1]s\x1b[0m\n##[endgroup]\n%s", command, output)
}

func TestFindFailure(t *testing.T) {
	passing := strings.Repeat("ok  \tshop/other\t0.01s\n", 5000)
	cleanup := "Post job cleanup.\ngit config --unset\n"
	token := strings.Repeat("aB3dE5", 6)
	for name, c := range map[string]struct {
		log, wanted, unwanted string
		isOurs                bool
	}{
		"only the failing step":  {log: ran("make deps", "fetched\n") + ran("make test", "got 100\n"+exited) + cleanup, wanted: "got 100", unwanted: "fetched"},
		"not the clean-up":       {log: ran("make test", exited) + cleanup, wanted: "Run make test", unwanted: "git config"},
		"far from the end":       {log: ran("go test", passing+"got 100\n--- FAIL: TestTotal\n"+passing+exited), wanted: "got 100\n--- FAIL: TestTotal"},
		"after a step that may":  {log: ran("lint", exited) + ran("audit", exited) + ran("test", "got 100\n"+exited), wanted: "got 100", unwanted: "audit"},
		"before a missed upload": {log: ran("test", "got 100\n"+exited) + ran("upload", exited), wanted: "got 100"},
		"without an error":       {log: ran("deps", "") + ran("test", "hanging\n") + cleanup + cleanup, wanted: "hanging", unwanted: "deps"},
		"without steps":          {log: passing + "killed", wanted: "killed"},
		"empty":                  {},
		"Windows":                {log: "\uFEFF2026-01-02T03:04:05.6789012Z ##[group]Run test\r\n2026-01-02T03:04:05.6Z got 100\r\n", wanted: "Run test\ngot 100\n", unwanted: "2026"},
		"one endless line":       {log: ran("test", strings.Repeat("x", 1<<20)+"\ngot 100\n"+exited), wanted: "got 100"},
		"an unclosed code":       {log: ran("test", "\x1b]0;title\ngot\x00 100\xff\n"+exited), wanted: "got 100", unwanted: "\x1b"},
		"a coloured secret":      {log: ran("test", "\x1b[31mghp_\x1b[1m"+token+"\n"+exited), wanted: "(masked:github-token)", unwanted: token},
		"a secret at the cut":    {log: ran("test", strings.Repeat(".", longestLogLine-20)+"ghp_"+token+"\n"+exited), unwanted: token[:6]},
		"our own job":            {log: ran("code=0; gh review 1 --post", exited), isOurs: true},
		"output that names us":   {log: ran("make test", "gh review 1\n"+exited)},
		"ours and another":       {log: ran("make test", exited) + ran("gh review 1", exited)},
	} {
		got, err := findFailure(strings.NewReader(c.log))
		if err != nil || got.isOurs != c.isOurs || !strings.Contains(got.text, c.wanted) || c.unwanted != "" && strings.Contains(got.text, c.unwanted) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
		if len(got.text) > 2*(complaintBytes+endBytes) {
			t.Errorf("%s: kept %d bytes", name, len(got.text))
		}
	}
}

func TestAKeyIsMaskedWhereverABatchEnds(t *testing.T) {
	const keyLine = "q7Zk2Vx9Lm4Tb8Rw3Hn6Yc1Pd5Gj0FsK2x9q7Zk2Vx9Lm4Tb8Rw3Hn6Yc1Pd5Gj0"
	key := "-----BEGIN " + "PRIVATE KEY-----\n" + strings.Repeat(keyLine+"\n", 50) + "-----END PRIVATE KEY-----\n"
	for _, before := range []int{batchBytes - 4000, batchBytes - 1000, batchBytes - 10, batchBytes + 10} {
		got, err := findFailure(strings.NewReader(strings.Repeat(".........\n", before/10) + key + exited))
		if err != nil || strings.Contains(got.text, keyLine) || !strings.Contains(got.text, "(masked:") {
			t.Errorf("after %d bytes: got %q, %v", before, got.text, err)
		}
	}
}

func TestALogThatBreaksOffIsAnError(t *testing.T) {
	broken := io.MultiReader(strings.NewReader(ran("test", "ok\n")), iotest.ErrReader(io.ErrUnexpectedEOF))
	if _, err := findFailure(broken); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %v", err)
	}
}

// heapWatch notes the live heap when the log ends.
type heapWatch struct{ live *uint64 }

func (w heapWatch) Read([]byte) (int, error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	*w.live = stats.HeapAlloc
	return 0, io.EOF
}

func TestAHugeLogIsNotHeldWhole(t *testing.T) {
	var before, after uint64
	megabyte := strings.Repeat("--- FAIL: "+strings.Repeat(".", 1013)+"\n", 1024)
	parts := []io.Reader{heapWatch{&before}}
	for range 32 {
		parts = append(parts, strings.NewReader(megabyte))
	}
	if _, err := findFailure(io.MultiReader(append(parts, heapWatch{&after})...)); err != nil || after > before+4<<20 {
		t.Errorf("the heap grew from %d to %d bytes: %v", before, after, err)
	}
}

func BenchmarkFindFailure(b *testing.B) {
	log := strings.Repeat("2026-01-02T03:04:05.6789012Z \x1b[32m--- PASS\x1b[0m: TestTotal/with_a_discount (0.00s)\n", 100_000)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		if _, err := findFailure(strings.NewReader(log)); err != nil {
			b.Fatal(err)
		}
	}
}
