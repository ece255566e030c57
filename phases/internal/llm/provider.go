package llm

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"gh-review/schema"
)

// directory is every provider of a run, and the environment that holds their keys.
type directory struct {
	providers []provider
	getenv    func(string) string
}

// newDirectory lays OLLAMA_HOST and then the user's file over the built-in providers.
func newDirectory(getenv func(string) string, own []schema.Provider) (directory, error) {
	d := directory{slices.Clone(providers), getenv}
	if host := d.env("OLLAMA_HOST"); host != "" {
		d.find("ollama").baseURL = ollamaURL(host)
	}
	for _, settings := range own {
		if err := d.add(settings); err != nil {
			return d, fmt.Errorf("provider %q in your review.yml: %w", settings.Name, err)
		}
	}
	return d, nil
}

func (d *directory) env(name string) string { return strings.TrimSpace(d.getenv(name)) }

func (d *directory) find(name string) *provider {
	if i := slices.IndexFunc(d.providers, func(p provider) bool { return strings.EqualFold(p.name, name) }); i >= 0 {
		return &d.providers[i]
	}
	return nil
}

func (d *directory) hasKey(name string) bool { return d.env(d.find(name).keyVar) != "" }

func (d *directory) add(settings schema.Provider) error {
	if err := check(settings); err != nil {
		return err
	}
	p := d.find(settings.Name)
	switch {
	case p == nil && settings.BaseURL == "":
		return errors.New("it is not built in, so it needs base_url")
	case p == nil:
		d.providers = append(d.providers, provider{name: settings.Name, backend: chatBackend{}})
		p = d.find(settings.Name)
	case p.settings.Name != "":
		return errors.New("it is listed twice: keep one entry")
	}
	p.settings, p.baseURL, p.keyVar = settings, cmp.Or(settings.BaseURL, p.baseURL), cmp.Or(settings.KeyEnv, p.keyVar)
	if settings.PromptCache != nil {
		p.caches = *settings.PromptCache
	}
	return nil
}

var (
	plainName    = regexp.MustCompile(`^[\w.-]+$`)
	variableName = regexp.MustCompile(`^([A-Z_][A-Z0-9_]*|[a-z_]+)?$`)
)

// check never repeats a value, which may be a key in the wrong place.
func check(p schema.Provider) error {
	switch {
	case !plainName.MatchString(p.Name):
		return errors.New("a name may hold only letters, digits, dots, dashes and underscores")
	case p.BaseURL != "" && !isWebURL(p.BaseURL):
		return errors.New("base_url is not an http or https URL: write it like http://localhost:8000/v1")
	case !variableName.MatchString(p.KeyEnv):
		return errors.New("key_env must be the name of a variable, such as MY_API_KEY, and not the key")
	case p.KeyHeader != "" && !plainName.MatchString(p.KeyHeader):
		return errors.New("key_header must be the name of a header, such as api-key")
	}
	for _, header := range p.Headers {
		if !plainName.MatchString(header.Name) || !variableName.MatchString(header.ValueEnv) || (header.Value == "") == (header.ValueEnv == "") {
			return errors.New("each header needs a plain name, and either a value or the name of a variable in value_env")
		}
	}
	const smallestContext = 1024
	isAmount := func(usd *float64) bool { return *usd >= 0 && *usd < 1e9 }
	for _, m := range append(slices.Clone(p.Models), schema.ProviderModel{Context: p.Context, Price: p.Price}) {
		if m.Context != 0 && m.Context < smallestContext {
			return fmt.Errorf("context is a number of tokens, at least %d", smallestContext)
		}
		if m.Price != nil && (!isAmount(m.Price.Input) || !isAmount(m.Price.Output)) {
			return errors.New("a price is in USD per million tokens, 0 or more")
		}
	}
	return nil
}

func isWebURL(written string) bool {
	u, err := url.Parse(written)
	return err == nil && u.Hostname() != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// ollamaURL reads OLLAMA_HOST as Ollama does: the scheme, the host and the port may each be missing.
func ollamaURL(written string) string {
	if !strings.Contains(written, "://") {
		address, path, _ := strings.Cut(written, "/")
		host, port, err := net.SplitHostPort(address)
		if err != nil {
			host, port = strings.Trim(address, "[]"), "11434"
		}
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "localhost"
		}
		written = "http://" + net.JoinHostPort(host, port) + "/" + path
	}
	return strings.TrimSuffix(strings.TrimRight(written, "/"), "/v1") + "/v1/"
}

// configured applies the user's settings for the provider, and then those for the model.
func (m Model) configured() Model {
	p := m.provider.settings
	var own schema.ProviderModel
	if i := slices.IndexFunc(p.Models, func(entry schema.ProviderModel) bool { return entry.Name == m.name }); i >= 0 {
		own = p.Models[i]
	}
	m.context, m.effort, m.images = cmp.Or(own.Context, p.Context, m.context), cmp.Or(own.Effort, p.Effort), cmp.Or(own.Images, p.Images)
	if set := cmp.Or(own.Price, p.Price); set != nil {
		m.price = price{true, *set.Input, *set.Output}
	}
	return m
}

// connect returns the model with its key and headers.
func (d *directory) connect(p provider, name string) (Model, error) {
	m := newModel(p, name, d.env(p.keyVar)).configured()
	if p.keyVar != "" && m.key == "" {
		return Model{}, fmt.Errorf("%w: set %s to use %s", ErrKey, p.keyVar, m)
	}
	for _, header := range p.settings.Headers {
		if header.Value = cmp.Or(header.Value, d.env(header.ValueEnv)); header.Value == "" {
			return Model{}, fmt.Errorf("%w: set %s to use %s", ErrKey, header.ValueEnv, m)
		}
		m.headers = append(m.headers, header)
	}
	return m, nil
}
