// Package linear is a stateful fake Linear for tests. Clients reach it under
// Linear's own host names, through a proxy that calls [Server.Tunnel].
//
// # Commands
//
// The workspace's key is test-linear-key. [Server.Command] sets up and inspects it:
//
//	issue ID TITLE [DESCRIPTION-FILE]
//		Create an issue, and its team. The path is absolute.
//	comment ID BODY
//	attach ID TITLE URL
//	upload PATH png|huge|text|URL
//		Serve a small or a 4 MiB image, text, or a redirect, at uploads.linear.app/PATH.
//	fail OPERATION limit|error|STATUS [RETRY-AFTER]
//		Fail the next such query, once: with a rate limit, an error inside a 200, or a status.
//	requests
//		Print "requests: COUNT", then "HOST OPERATION|PATH STATUS" for each.
package linear

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

// Key is the only key that the fake accepts.
const Key = "test-linear-key"

const (
	apiHost     = "api.linear.app"
	uploadsHost = "uploads.linear.app"
)

// Server is the fake. It is safe for concurrent use.
type Server struct {
	web *httptest.Server

	mu       sync.Mutex
	issues   []*issue
	uploads  map[string]string
	faults   []fault
	requests []string
}

// Start serves a new, empty workspace on loopback.
func Start() (*Server, error) {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: []string{apiHost, uploadsHost}, NotAfter: time.Now().Add(24 * time.Hour)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	s := &Server{uploads: map[string]string{}}
	s.web = httptest.NewUnstartedServer(http.HandlerFunc(s.serve))
	s.web.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: private}}}
	s.web.StartTLS()
	return s, nil
}

// Close stops the fake.
func (s *Server) Close() { s.web.Close() }

// Certificate is what clients must trust, as PEM.
func (s *Server) Certificate() string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.web.Certificate().Raw}))
}

// Tunnel serves a proxy's CONNECT if it is for one of Linear's hosts, and reports whether it did.
func (s *Server) Tunnel(w http.ResponseWriter, r *http.Request) bool {
	if r.Method != http.MethodConnect || r.Host != apiHost+":443" && r.Host != uploadsHost+":443" {
		return false
	}
	inner, err := net.Dial("tcp", s.web.Listener.Addr().String())
	if err != nil {
		return false
	}
	defer inner.Close()
	outer, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return false
	}
	defer outer.Close()
	// Either end may hang up at any time.
	_, _ = io.WriteString(outer, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(outer, inner) }()
	_, _ = io.Copy(inner, outer)
	return true
}
