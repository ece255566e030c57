package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"gh-review/schema"
)

const (
	openAIKeyVar     = "OPENAI_API_KEY"
	anthropicKeyVar  = "ANTHROPIC_API_KEY"
	openRouterKeyVar = "OPENROUTER_API_KEY"
	baseURLVar       = "GH_REVIEW_BASE_URL"
	customKeyVar     = "GH_REVIEW_API_KEY"
)

// ErrNoModel means that no flag, variable or key selects a model.
var ErrNoModel = errors.New("no model is set: export " + anthropicKeyVar + ", " + openAIKeyVar + " or " +
	openRouterKeyVar + ", or name one with --model PROVIDER:NAME")

// Choice names the model of each role. An empty name leaves the role open.
type Choice struct{ Model, Second, Adjudicator string }

// or fills the open roles from another choice.
func (c Choice) or(other Choice) Choice {
	return Choice{cmp.Or(c.Model, other.Model), cmp.Or(c.Second, other.Second), cmp.Or(c.Adjudicator, other.Adjudicator)}
}

// Over fills the open roles from the environment, and then from the user's saved choice.
// A first model named for this run sets the saved ones aside, so that it alone can fill every role.
func (c Choice) Over(saved Choice, getenv func(string) string) Choice {
	env := func(name string) string { return strings.TrimSpace(getenv(name)) }
	if c = c.or(Choice{env("GH_REVIEW_MODEL"), env("GH_REVIEW_SECOND_MODEL"), env("GH_REVIEW_ADJUDICATOR")}); c.Model != "" {
		return c
	}
	return c.or(saved)
}

// Roles holds the two reviewing models and the one that rules on their findings.
type Roles struct{ First, Second, Adjudicator Model }

// Describe names the models for a report.
func (r Roles) Describe() schema.Models {
	return schema.Models{
		First:       r.First.String(),
		Second:      r.Second.String(),
		Adjudicator: r.Adjudicator.String(),
		OneFamily:   r.First.family() == r.Second.family(),
	}
}

// The pinned models.
const (
	sonnet = "claude-sonnet-4-6"
	opus   = "claude-opus-4-6"
	gpt    = "gpt-5.4"
)

// DefaultRoles returns the pinned models without keys. They serve for an estimate, not for a call.
func DefaultRoles() Roles {
	anthropic, _ := findProvider("anthropic")
	openAI, _ := findProvider("openai")
	return Roles{newModel(anthropic, sonnet, ""), newModel(openAI, gpt, ""), newModel(anthropic, opus, "")}
}

// Resolve fills each role from the flags, then the environment, then the pinned defaults.
func Resolve(choice Choice, getenv func(string) string) (Roles, error) {
	env := func(name string) string { return strings.TrimSpace(getenv(name)) }
	choice = choice.Over(Choice{}, getenv)
	if choice.Model == "" {
		choice = choice.or(pinned(env))
	}
	only := cmp.Or(choice.Model, choice.Second, choice.Adjudicator)
	if only == "" {
		return Roles{}, ErrNoModel
	}
	choice = choice.or(Choice{only, only, only})

	first, firstErr := parseModel(choice.Model, env)
	second, secondErr := parseModel(choice.Second, env)
	adjudicator, adjudicatorErr := parseModel(choice.Adjudicator, env)
	if err := cmp.Or(firstErr, secondErr, adjudicatorErr); err != nil {
		return Roles{}, err
	}
	return Roles{first, second, adjudicator}, nil
}

// pinned picks the defaults that the keys reach, preferring a vendor's own endpoint.
func pinned(env func(string) string) Choice {
	var choice Choice
	if env(anthropicKeyVar) != "" {
		choice.Model, choice.Adjudicator = "anthropic:"+sonnet, "anthropic:"+opus
	}
	if env(openAIKeyVar) != "" {
		choice.Second = "openai:" + gpt
	}
	if env(openRouterKeyVar) != "" {
		choice = choice.or(Choice{
			"openrouter:anthropic/claude-sonnet-4.6", "openrouter:openai/" + gpt, "openrouter:anthropic/claude-opus-4.6",
		})
	}
	return choice.or(Choice{choice.Second, choice.Adjudicator, choice.Second})
}

func findProvider(name string) (provider, bool) {
	i := slices.IndexFunc(providers, func(p provider) bool { return p.name == name })
	if i < 0 {
		return provider{}, false
	}
	return providers[i], true
}

func parseModel(written string, env func(string) string) (Model, error) {
	prefix, name, hasColon := strings.Cut(written, ":")
	p, known := findProvider(prefix)
	if !known || !hasColon {
		return customModel(written, env)
	}
	if name == "" {
		return Model{}, fmt.Errorf("model %q has no name: write it as %s:NAME", written, prefix)
	}
	if p.local || p.agent != nil {
		return newModel(p, name, ""), nil
	}
	if env(p.keyVar) == "" {
		return Model{}, fmt.Errorf("%w: set %s to use %s", ErrKey, p.keyVar, written)
	}
	return newModel(p, name, env(p.keyVar)), nil
}

func customModel(name string, env func(string) string) (Model, error) {
	base := env(baseURLVar)
	if base == "" {
		var names []string
		for _, p := range providers {
			names = append(names, p.name)
		}
		return Model{}, fmt.Errorf("model %q has no known provider: write provider:name, such as openai:%s (providers: %s), or set %s",
			name, gpt, strings.Join(names, ", "), baseURLVar)
	}
	if u, err := url.Parse(base); err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return Model{}, fmt.Errorf("%s is not an http or https URL: write it like http://localhost:8000/v1", baseURLVar)
	}
	return newModel(provider{baseURL: base, keyVar: customKeyVar}, name, env(customKeyVar)), nil
}
