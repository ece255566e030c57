package scope

import (
	"strings"
	"testing"

	"gh-review/schema"
)

func TestParseTarget(t *testing.T) {
	on := func(host string) Target {
		return Target{Repository: schema.Repository{Host: host, Owner: "acme", Name: "shop.js"}, Number: 12}
	}
	for text, want := range map[string]Target{
		"12": {Number: 12}, "#12": {Number: 12}, "PR#12": {Number: 12}, "pr #12": {Number: 12},
		"acme/shop.js#12":                                       on(""),
		"git.example.com/acme/shop.js#12":                       on("git.example.com"),
		"https://github.com/acme/shop.js/pull/12":               on("github.com"),
		"https://WWW.GitHub.com/acme/shop.js/pull/12/files?w=1": on("github.com"),
		"github.com/acme/shop.js/pull/12#discussion_r1":         on("github.com"),
		"https://git.example.com/acme/shop.js/pull/12.diff":     on("git.example.com"),
		"fix/12-retries":                                        {Branch: "fix/12-retries"},
		"author:patch-1":                                        {Branch: "author:patch-1"},
	} {
		if got, err := ParseTarget(text); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for text, hint := range map[string]string{
		"0": "gh pr list", "99999999999999999999": "gh pr list", "HEAD~1": "--commit", "main..topic": "--base",
		"https://github.com/acme/shop/issues/12": "pull/123", "../..#1": "OWNER/REPO",
	} {
		if _, err := ParseTarget(text); err == nil || !strings.Contains(err.Error(), hint) {
			t.Errorf("%s: got %v, want a hint of %s", text, err, hint)
		}
	}
}
