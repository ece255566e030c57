package cli

import (
	"time"

	"github.com/spf13/pflag"
)

var reproduceFlags = flagGroup{"RUNNING THE CHANGE", func(f *pflag.FlagSet, in *invocation) {
	o := &in.options.Reproduce
	f.BoolVar(&o.Enabled, "reproduce", false, "Write a test of each serious finding, and run it in a sandbox")
	f.StringVar(&o.Command, "test-command", "", "The shell `COMMAND` that runs one test, with {file}, {name} or {dir}. Go's is built in")
	f.Func("test-timeout", "The `DURATION` that one run may take (default 5m)", positive(&o.Timeout, time.ParseDuration, "a duration above 0, such as 90s or 5m"))
	f.BoolVar(&o.Trust, "trust", false, "Run someone else's code without a sandbox")
}}
