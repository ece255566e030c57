package llm

import (
	"regexp"
	"strings"
)

// dialect is the set of steps that a model has taken down from the full request. Steps
// are only ever added, so calls that are refused together all arrive at the same one.
type dialect uint

const (
	noBreakpoint dialect = 1 << iota
	noCacheKey
	noEffort
	oldTokenField // max_tokens
	noJSONSchema  // json_object
	noFormat
	schemaInPrompt
)

func (d dialect) has(step dialect) bool { return d&step != 0 }

// stepDown is the way round one refused parameter.
type stepDown struct {
	step    dialect
	refused *regexp.Regexp
	instead string
}

var formatWords = regexp.MustCompile(`(?i)response.?format|json.?(schema|object|mode)|structured.output|output_config|\bgrammar|\bschema\b|\bstrict\b`)

var stepsDown = []stepDown{
	{noBreakpoint, regexp.MustCompile(`(?i)cache_breakpoint`), "without a cache breakpoint"},
	{noCacheKey, regexp.MustCompile(`(?i)prompt_cache`), "without prompt_cache_key"},
	{noEffort, regexp.MustCompile(`(?i)reasoning|effort|thinking`), "without reasoning_effort"},
	{oldTokenField, regexp.MustCompile(`(?i)max_completion_tokens`), "with max_tokens"},
	{noJSONSchema, formatWords, "with json_object"},
	{noFormat, formatWords, "with the schema in the prompt alone"},
}

// nextStep finds the step that a refusal calls for.
func (d dialect) nextStep(refusal string) (stepDown, bool) {
	for _, down := range stepsDown {
		if !d.has(down.step) && down.refused.MatchString(refusal) {
			return down, true
		}
	}
	// Caching only saves money, so it is the first suspect when no parameter is named.
	return stepDown{step: noBreakpoint | noCacheKey, instead: "without cache fields"}, refusal != "" && !d.has(noCacheKey)
}

var needsBreakpoint = regexp.MustCompile(`^gpt-(5-[6-9]|[6-9])`)

// firstDialect leaves out what the model is not known, or not set, to take.
func (m Model) firstDialect() dialect {
	var d dialect
	if !m.provider.caches {
		d |= noCacheKey | noBreakpoint
	}
	if !needsBreakpoint.MatchString(strings.ReplaceAll(m.bareName(), ".", "-")) {
		d |= noBreakpoint
	}
	if m.effort == "" {
		d |= noEffort
	}
	if m.provider.ignoresFormat {
		d |= schemaInPrompt
	}
	return d
}
