package hub

import (
	"fmt"
	"net/http"
	"os"
	"path"
	"slices"
	"strings"
)

// LogDownload is the operation of the host that stores logs.
const LogDownload = "LogDownload"

const (
	logFolder    = "/job-logs/"
	logSignature = "signed-for-a-minute"
)

func (s *Server) job(id string) (check, bool) {
	at := slices.IndexFunc(s.checks, func(c check) bool { return fmt.Sprint(c.id) == id && c.log != "" && c.state != "IN_PROGRESS" })
	if at < 0 {
		return check{}, false
	}
	return s.checks[at], true
}

// redirectToLog sends github.com's clients to another domain, and Enterprise's to a subdomain.
func (s *Server) redirectToLog(w http.ResponseWriter, r *http.Request) {
	job, found := s.job(r.PathValue("job_id"))
	if !found || !strings.EqualFold(job.repo, r.PathValue("owner")+"/"+r.PathValue("repo")) {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	if _, err := os.Stat(job.log); err != nil {
		refuse(w, http.StatusGone, "Gone")
		return
	}
	host := "pipelines." + r.Host
	if r.Host == "api.github.com" {
		host = "pipelines.actions.githubusercontent.com"
	}
	w.Header().Set("Location", fmt.Sprintf("https://%s%s%d?sig=%s", host, logFolder, job.id, logSignature))
	w.WriteHeader(http.StatusFound)
}

func (s *Server) serveLog(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" || r.URL.Query().Get("sig") != logSignature {
		http.Error(w, "Server failed to authenticate the request.", http.StatusForbidden)
		return
	}
	job, _ := s.job(path.Base(r.URL.Path))
	log, err := os.ReadFile(job.log)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", "text/plain")
	_, _ = fmt.Fprint(w, "\uFEFF") // a recorder cannot fail
	for line := range strings.Lines(string(log)) {
		_, _ = fmt.Fprint(w, "2026-01-02T03:04:05.6789012Z ", line)
	}
}
