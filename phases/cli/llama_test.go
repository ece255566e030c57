package cli

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"gh-review/phases/internal/fake/gguf"
	"gh-review/schema"
)

// TestLlama runs against a real llama.cpp server. Its model is untrained, so this says nothing about review quality.
func TestLlama(t *testing.T) {
	if _, err := exec.LookPath("llama-server"); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("CI=true needs llama-server: %v", err)
	} else if err != nil {
		t.Skip("needs llama-server")
	}
	roomy, cramped := startLlama(t, 32768), startLlama(t, 1024)
	for name, shape := range schema.Catalog {
		if _, isReply := shape.(schema.Reply); isReply {
			t.Run("schema "+name, func(t *testing.T) { askLlama(t, roomy, name) })
		}
	}

	project, bin := programs(t)
	testscript.Run(t, testscript.Params{
		Dir:  filepath.Join(project, "testdata", "llama"),
		Cmds: scriptCommands(),
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "ROOMY="+roomy, "CRAMPED="+cramped)
			return setUp(env, project, bin)
		},
	})
}

// askLlama sends a schema directly, since no one command line uses them all.
func askLlama(t *testing.T, baseURL, name string) {
	request := `{"messages": [{"role": "user", "content": "Answer."}], "max_completion_tokens": 16000, "seed": 1,
		"response_format": {"type": "json_schema", "json_schema": {"name": "` + name + `", "strict": true, "schema": ` + string(schema.JSON(name)) + `}}}`
	response, err := http.Post(baseURL+"/chat/completions", "application/json", strings.NewReader(request))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err := errors.Join(err, schema.Validate(name, []byte(gjson.GetBytes(body, "choices.0.message.content").Str))); err != nil {
		t.Errorf("%v\n%s", err, body)
	}
}

// startLlama returns the base URL of a server that is ready.
func startLlama(t *testing.T, contextTokens int) string {
	dir, port := t.TempDir(), freePort(t)
	if err := os.WriteFile(filepath.Join(dir, "random.gguf"), gguf.Model(uint32(contextTokens)), 0o600); err != nil {
		t.Fatal(err)
	}
	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), "llama-server", "--model", "random.gguf", "--host", "127.0.0.1", "--port", port,
		"--ctx-size", strconv.Itoa(contextTokens), "--parallel", "1", "--threads", "1",
		"--offline", "--chat-template", "chatml", "--top-k", "0", "--top-p", "1", "--min-p", "0")
	server.Dir, server.Env, server.Stderr = dir, []string{"HOME=" + dir}, &log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(ended)
	}()
	t.Cleanup(func() { <-ended })
	address := "http://127.0.0.1:" + port
	for deadline := time.After(longestRun); !isHealthy(address); {
		select {
		case <-ended:
			t.Fatalf("llama-server ended:\n%s", &log)
		case <-deadline:
			t.Fatal("llama-server never became ready")
		case <-time.After(50 * time.Millisecond):
		}
	}
	return address + "/v1"
}

func isHealthy(address string) bool {
	response, err := http.Get(address + "/health")
	return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
}

func freePort(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
