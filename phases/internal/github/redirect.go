package github

import (
	"net/http"

	"github.com/cli/go-gh/v2/pkg/api"
)

// redirectGuard keeps the token from following a redirect to another host, port or scheme.
// go-gh alone would add it again for any subdomain, which is where Enterprise may keep its logs.
type redirectGuard struct{ authorized, anonymous http.RoundTripper }

func guardRedirects(authorized http.RoundTripper) (http.RoundTripper, error) {
	// go-gh has no client without a token, so this one has a dummy for a host that cannot exist.
	anonymous, err := api.NewHTTPClient(api.ClientOptions{Host: "invalid", AuthToken: "none", LogIgnoreEnv: true})
	if err != nil {
		return nil, err
	}
	return redirectGuard{authorized, anonymous.Transport}, nil
}

func (g redirectGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	first := request
	for first.Response != nil {
		first = first.Response.Request
	}
	if request.URL.Scheme == first.URL.Scheme && request.URL.Host == first.URL.Host {
		return g.authorized.RoundTrip(request)
	}
	request = request.Clone(request.Context())
	request.Header.Del("Authorization")
	return g.anonymous.RoundTrip(request)
}
