package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"gh-review/phases/internal/process"
)

// systemVariable matches what a program needs to start, find its login and reach the network.
// Nothing else is passed on, because a provider's key may be in a variable of any name.
var systemVariable = regexp.MustCompile(`(?i)^(PATH|HOME|USER|LOGNAME|SHELL|LANG|LC_\w+|TZ|TMPDIR|XDG_\w+|` +
	`DBUS_SESSION_BUS_ADDRESS|(HTTPS?|ALL|NO)_PROXY|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|` +
	`SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE|USERNAME|(LOCAL)?APPDATA|PROGRAM(DATA|FILES)|TE?MP)$`)

func (a *agent) environment() []string {
	return append(slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !systemVariable.MatchString(name) && !slices.Contains(a.inherits, name)
	}), a.sets...)
}

// complete runs the agent once, in an empty folder, so that it finds no project to read.
func (a *agent) complete(ctx context.Context, req request) (completion, error) {
	m := req.model
	path, err := exec.LookPath(a.program)
	if err != nil {
		return completion{}, &failure{fatal: true, cause: fmt.Errorf(
			"%s needs `%s` on the PATH; install it with `%s` or choose another --model", m, a.program, a.install)}
	}
	dir, err := os.MkdirTemp("", "gh-review-agent-")
	if err != nil {
		return completion{}, &failure{fatal: true, cause: fmt.Errorf("%s needs a temporary folder (%w); check TMPDIR", m, err)}
	}
	defer func() { _ = os.RemoveAll(dir) }()

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	stdout, stderr := &boundedOutput{stop: stop}, &boundedOutput{stop: stop}
	args, prompt := a.ask(req)
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, a.environment(), time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(prompt), stdout, stderr
	err = process.Run(cmd)
	if stdout.overflowed || stderr.overflowed {
		return completion{}, oversize(m)
	}
	answer, complaint := a.read(stdout.data)
	failed := err != nil && !errors.Is(err, exec.ErrWaitDelay)
	switch warnings := strings.TrimSpace(string(stderr.data)); {
	case len(stdout.data) == 0 && warnings != "":
		return completion{}, a.explain(m, warnings)
	case complaint != "":
		return completion{}, a.explain(m, complaint)
	case failed:
		return completion{}, a.explain(m, cmp.Or(warnings, strings.TrimSpace(answer.content), err.Error()))
	}
	return answer, nil
}

// boundedOutput stops the program once it has written more than a reply may hold.
type boundedOutput struct {
	data       []byte
	overflowed bool
	stop       func()
}

func (b *boundedOutput) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxReplyBytes {
		b.overflowed = true
		b.stop()
	} else {
		b.data = append(b.data, p...)
	}
	return len(p), nil
}

// An agent exits with 1 whatever went wrong, so its words decide.
var (
	agentLoggedOut = regexp.MustCompile(`(?i)not logged in|/login|authenticat|invalid api key|token (has )?expired|\b401\b`)
	agentSpent     = regexp.MustCompile(`(?i)usage limit|hit your .*limit|quota|credit balance|\b402\b`)
	agentOutdated  = regexp.MustCompile(`(?i)unknown (option|flag)`)
	agentNoModel   = regexp.MustCompile(`(?i)model.*(not (be )?(found|available|supported|exist)|invalid)|\b404\b`)
	agentOverflow  = regexp.MustCompile(`(?i)prompt is too long|context (length|window)|token count.*exceeds|\b413\b`)
	agentBusy      = regexp.MustCompile(`(?i)overloaded|rate.limit|timed? ?out|connect|network|\b(429|5\d\d)\b`)
)

func (a *agent) explain(m Model, complaint string) *failure {
	switch said := m.quote(complaint); {
	case agentLoggedOut.MatchString(said):
		return &failure{fatal: true, cause: loginError(fmt.Sprintf("%s is not logged in (%s); %s", m, said, a.login))}
	case agentSpent.MatchString(said):
		return &failure{fatal: true, cause: fmt.Errorf("%s has used up its allowance (%s); wait or choose another --model", m, said)}
	case agentOutdated.MatchString(said):
		return &failure{fatal: true, cause: fmt.Errorf("`%s` is too old (%s); update it with `%s`", a.program, said, a.install)}
	case agentOverflow.MatchString(said):
		return &failure{cause: fmt.Errorf("%w: %s cannot take the prompt (%s)", ErrTooLarge, m, said)}
	case agentNoModel.MatchString(said):
		return &failure{fatal: true, unknown: true, cause: fmt.Errorf("%s was not found (%s); check the model's name", m, said)}
	case agentBusy.MatchString(said):
		return &failure{retries: 2, cause: fmt.Errorf("%s is unavailable (%s)", m, said)}
	default:
		return &failure{cause: fmt.Errorf("%s failed (%s); check that `%s` works, or choose another --model", m, said, a.program)}
	}
}

// loginError counts as ErrKey, but does not ask for an API key.
type loginError string

func (e loginError) Error() string { return string(e) }
func (loginError) Unwrap() error   { return ErrKey }
