package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gh-review/phases/internal/fake/model"
)

// BenchmarkCache reports the share of the reviewers' input that a review of the sample reads from a cold cache.
func BenchmarkCache(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("trusts the fake through SSL_CERT_FILE")
	}
	dir := b.TempDir()
	sample := exec.Command("../../script/sample", filepath.Join(dir, "shop"))
	if err := errors.Join(build("../..", dir), sample.Run()); err != nil {
		b.Fatal(err)
	}
	const lookUp = `{"need": ["checkout.go"]}`
	for _, keys := range []string{"ANTHROPIC_API_KEY=anthropic-key OPENAI_API_KEY=openai-key", "OPENROUTER_API_KEY=openrouter-key"} {
		for _, review := range []struct{ name, flag, firstReply string }{
			{"default+look-up", "--fresh", lookUp}, {"thorough", "--thorough", "{}"}, {"thorough+look-up", "--thorough", lookUp},
		} {
			variable, _, _ := strings.Cut(keys, "=")
			b.Run(variable+"/"+review.name, func(b *testing.B) {
				for b.Loop() {
					b.ReportMetric(cachedShare(b, dir, keys, review.flag, review.firstReply), "%cached")
				}
			})
		}
	}
}

func cachedShare(b *testing.B, dir, keys, flag, firstReply string) (percent float64) {
	const hosts = "api.anthropic.com anthropic-key\napi.openai.com openai-key\nopenrouter.ai openrouter-key"
	home := b.TempDir()
	vendors, err := model.StartVendors(hosts, model.New(home), func(err error) { b.Error(err) })
	if err != nil {
		b.Fatal(err)
	}
	defer vendors.Close()
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !vendors.Tunnel(w, r) {
			http.Error(w, "tests reach no other host", http.StatusForbidden)
		}
	}))
	defer proxy.Close()
	trusted := filepath.Join(home, "vendors.pem")
	if err := errors.Join(write(trusted, vendors.Certificate()), write(filepath.Join(home, "review.1.json"), firstReply)); err != nil {
		b.Fatal(err)
	}
	review := exec.Command(filepath.Join(dir, "gh-review"), "--base", "main", flag)
	review.Dir = filepath.Join(dir, "shop")
	review.Env = append(strings.Fields(keys), "HOME="+home, "PATH="+os.Getenv("PATH"), "HTTPS_PROXY="+proxy.URL, "SSL_CERT_FILE="+trusted)
	if out, err := review.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	log, _ := os.ReadFile(filepath.Join(home, "log", "cached"))
	if _, err := fmt.Sscanf(string(log), "%f%%", &percent); err != nil {
		b.Fatal(err)
	}
	return percent
}
