package cli

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

var modelFlags = flagGroup{"MODELS", func(f *pflag.FlagSet, in *invocation) {
	m := &in.options.Models
	f.StringVar(&m.Model, "model", "", "The first reviewing `MODEL`, as provider:name; alone it fills every role")
	f.StringVar(&m.Second, "second-model", "", "A reviewing `MODEL` of another family")
	f.StringVar(&m.Adjudicator, "adjudicator", "", "The `MODEL` that checks serious findings")
}}

var limitFlags = flagGroup{"LIMITS", func(f *pflag.FlagSet, in *invocation) {
	l := &in.options.Limits
	f.StringVar(&in.options.Effort, "effort", "", "Have models reason at `LEVEL`: none, minimal, low, medium, high, xhigh or max")
	f.Func("max-cost", "Stop before new calls cost more than `USD`", positive(&l.MaxCost, parseUSD, "an amount above 0, such as 2.50"))
	f.Func("max-tokens", "Stop before new calls use more than `N` tokens (default 4000000)", positive(&l.MaxTokens, strconv.Atoi, "a whole number above 0, such as 500000"))
	f.Func("timeout", "Wait `DURATION` for each reply (default 10m)", positive(&l.Timeout, time.ParseDuration, "a duration above 0, such as 90s or 5m"))
	f.Func("jobs", "Make up to `N` calls at once (default 8)", positive(&l.Jobs, strconv.Atoi, "a whole number above 0, such as 4"))
}}

func positive[T ~int | ~int64 | ~float64](into *T, parse func(string) (T, error), wanted string) func(string) error {
	return func(written string) (err error) {
		if *into, err = parse(strings.TrimSpace(written)); err == nil && *into > 0 && !math.IsInf(float64(*into), 0) {
			return nil
		}
		return errors.New("give " + wanted)
	}
}

func parseUSD(written string) (float64, error) {
	return strconv.ParseFloat(strings.TrimPrefix(written, "$"), 64)
}
