package model

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"time"
)

// Vendors serves a fake under the vendors' own host names, through a proxy that calls [Vendors.Tunnel].
type Vendors struct {
	web  *httptest.Server
	keys map[string]string
}

// StartVendors reads lines of "HOST KEY". Each host demands its key, and calls leaked if it is sent another's.
func StartVendors(lines string, fake http.Handler, leaked func(error)) (*Vendors, error) {
	v := &Vendors{keys: map[string]string{}}
	for line := range strings.Lines(lines) {
		host, key, _ := strings.Cut(strings.TrimSpace(line), " ")
		v.keys[host] = key
	}
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: slices.Collect(maps.Keys(v.keys)), NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	v.web = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for host, key := range v.keys {
			if host != r.Host && strings.Contains(fmt.Sprint(r.URL, r.Header), key) {
				leaked(fmt.Errorf("%s was sent the key of %s", r.Host, host))
			}
		}
		if api := apiOf(r); api.key(r) != v.keys[r.Host] {
			writeJSON(w, http.StatusUnauthorized, api.errorBody(http.StatusUnauthorized, "invalid API key"))
			return
		}
		fake.ServeHTTP(w, r)
	}))
	v.web.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	v.web.StartTLS()
	return v, nil
}

// Close stops serving.
func (v *Vendors) Close() { v.web.Close() }

// Certificate is what clients must trust, as PEM.
func (v *Vendors) Certificate() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: v.web.Certificate().Raw}))
}

// Tunnel serves a proxy's CONNECT if it is for one of the hosts, and reports whether it did.
func (v *Vendors) Tunnel(w http.ResponseWriter, r *http.Request) bool {
	if _, served := v.keys[strings.TrimSuffix(r.Host, ":443")]; r.Method != http.MethodConnect || !served {
		return false
	}
	inner, err := net.Dial("tcp", v.web.Listener.Addr().String())
	if err != nil {
		return false
	}
	outer, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		_ = inner.Close()
		return false
	}
	defer outer.Close()
	// Either end may hang up at any time.
	_, _ = io.WriteString(outer, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(inner, outer)
		_ = inner.Close()
	}()
	_, _ = io.Copy(outer, inner)
	return true
}
