package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"
)

var (
	// ErrKey means that a key is missing or was refused.
	ErrKey = errors.New("a valid API key is needed")
	// ErrTooLarge means that the prompt or its reply does not fit. Less work at a time may.
	ErrTooLarge = errors.New("too large for the model")
)

// failure is a request that brought no completion, and what to do about it.
type failure struct {
	cause      error
	retries    int    // how many are worth making
	fatal      bool   // no other call to this model will do better
	retryAfter string // the header
}

func (f *failure) Error() string { return f.cause.Error() }
func (f *failure) Unwrap() error { return f.cause }

func (f *failure) wait(retries int) time.Duration {
	if seconds, err := strconv.ParseFloat(f.retryAfter, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, 1e9) * float64(time.Second))
	}
	if date, err := http.ParseTime(f.retryAfter); err == nil {
		return max(0, time.Until(date))
	}
	return backoff(retries)
}

// Providers disagree on the status for these causes, so their words decide.
var (
	emptyAccount = regexp.MustCompile(`(?i)insufficient_quota|credit balance is too low`)
	invalidKey   = regexp.MustCompile(`(?i)API key not valid|pass a valid API key`)
	overflow     = regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|maximum context length|` +
		`prompt is too long|request too large|exceeds the maximum number of tokens`)
)

// errorIn finds the error in a body, wherever the provider puts it.
func errorIn(body []byte) gjson.Result {
	if gjson.ValidBytes(body) {
		for _, path := range []string{"error", "0.error", "choices.0.error"} {
			if found := gjson.GetBytes(body, path); found.IsObject() || found.Str != "" {
				return found
			}
		}
	}
	return gjson.Result{}
}

// responseFailure explains a response that holds no completion. It returns nil for one that may.
func responseFailure(m Model, status int, header http.Header, body []byte) *failure {
	reported := errorIn(body)
	if status == http.StatusOK && !reported.Exists() {
		return nil
	}
	if code := int(reported.Get("code").Int()); status == http.StatusOK && code >= 400 {
		status = code
	}
	said := m.quote(cmp.Or(reported.Get("message").Str, reported.Str, string(body), http.StatusText(status)))
	if status != http.StatusOK {
		said = fmt.Sprintf("HTTP %d: %s", status, said)
	}
	switch {
	case status >= http.StatusMultipleChoices && status < http.StatusBadRequest:
		return &failure{fatal: true, cause: fmt.Errorf("%s redirects to %s, where its key is not sent; if you trust that address, make it the base URL",
			m, m.quote(header.Get("Location")))}
	case status == http.StatusPaymentRequired || emptyAccount.Match(body):
		return &failure{fatal: true, cause: fmt.Errorf("the account for %s has no credit (%s); add some or choose another --model", m, said)}
	case status == http.StatusUnauthorized || status == http.StatusForbidden || invalidKey.Match(body):
		return &failure{fatal: true, cause: fmt.Errorf("%w: %s refused access (%s); check %s",
			ErrKey, m, said, cmp.Or(m.provider.keyVar, "the server's settings"))}
	case status == http.StatusNotFound:
		return &failure{fatal: true, cause: fmt.Errorf("%s was not found at %s (%s); check the model's name and the URL", m, m.host(), said)}
	case status == http.StatusRequestEntityTooLarge || overflow.Match(body):
		return &failure{cause: fmt.Errorf("%w: %s cannot take the prompt (%s)", ErrTooLarge, m, said)}
	case status == http.StatusOK || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= 500:
		return &failure{retries: maxRetries, retryAfter: header.Get("Retry-After"), cause: fmt.Errorf("%s is unavailable (%s)", m, said)}
	default:
		return &failure{cause: fmt.Errorf("%s rejected the request (%s)", m, said)}
	}
}

func networkFailure(m Model, err error) *failure {
	if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" {
		return &failure{retries: 1, fatal: true, cause: fmt.Errorf(
			"cannot reach %s at %s (%w); check the address and that the server is running", m, m.host(), op.Err)}
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err // the URL may hold a credential
	}
	return &failure{retries: maxRetries, cause: fmt.Errorf("the connection to %s failed (%s)", m, m.quote(err.Error()))}
}

func (m Model) host() string {
	endpoint, err := url.Parse(m.provider.baseURL)
	if err != nil {
		return "its endpoint"
	}
	return endpoint.Host
}

// quote makes an endpoint's words fit for a message: one short, printable line without the key.
func (m Model) quote(text string) string {
	const longest, shortestSecret = 300, 8 // a shorter key is a placeholder, and would match ordinary words
	for _, value := range m.secrets() {
		if len(value) >= shortestSecret {
			escaped := strings.ReplaceAll(value, "/", `\/`)
			text = strings.NewReplacer(value, "[key]", escaped, "[key]", url.QueryEscape(value), "[key]").Replace(text)
		}
	}
	text = strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }), " ")
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}
