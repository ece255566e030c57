package llm

import (
	"strings"
	"testing"

	"gh-review/phases/internal/work"
	"gh-review/schema"
)

func TestImages(t *testing.T) {
	for name, c := range map[string]struct{ model, firstReply, want string }{
		"a model that sees":     {"gpt-5.4", `{}`, "image"},
		"an unknown model":      {"m:8b", `{}`, "text"},
		"a refusal":             {"claude-sonnet-4-6", `{"fault": {"status": 400}}`, "image text"},
		"a refusal as a 404":    {"gemini-3", `{"fault": {"status": 404, "body": "No endpoint supports image input"}}`, "image text"},
		"a limit is no refusal": {"gpt-5.4", `{"fault": {"status": 429, "headers": {"Retry-After": "0"}}}`, "image image"},
	} {
		t.Run(name, func(t *testing.T) {
			fake, call := scripted(t, files{"review.1.json": c.firstReply})
			call.Model = newModel(call.Model.provider, c.model, "")
			call.Prompt.Images = []work.Image{{MediaType: "image/png", Data: []byte("picture")}}
			if _, err := Ask[schema.Findings](t.Context(), NewClient(Options{}), call, nil); err != nil {
				t.Fatal(err)
			}
			var sent []string
			for _, request := range fake.Calls() {
				if strings.Contains(string(request.Body), "data:image/png;base64,cGljdHVyZQ==") {
					sent = append(sent, "image")
				} else {
					sent = append(sent, "text")
				}
			}
			if got := strings.Join(sent, " "); got != c.want {
				t.Errorf("sent %q, want %q", got, c.want)
			}
		})
	}
}
