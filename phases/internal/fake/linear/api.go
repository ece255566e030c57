package linear

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"gh-review/phases/internal/fake/gql"
)

var errNoIssue = errors.New("Entity not found: Issue") //nolint:staticcheck // Linear's words

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short body fails as a query
	s.mu.Lock()
	defer s.mu.Unlock()
	answer, name := httptest.NewRecorder(), r.URL.Path
	if operation := gql.Operation(body); operation != nil {
		name = operation.Name
	}
	switch {
	case r.Header.Get("Authorization") != Key:
		refuse(answer, http.StatusUnauthorized, "AUTHENTICATION_ERROR", "Authentication required, not authenticated")
	case r.Host == uploadsHost:
		s.serveUpload(answer, r)
	case r.Method != http.MethodPost || r.URL.Path != "/graphql" || r.Header.Get("Content-Type") != "application/json":
		refuse(answer, http.StatusBadRequest, "BAD_REQUEST", "Send JSON to POST /graphql")
	default:
		s.serveQuery(answer, name, body)
	}
	s.requests = append(s.requests, fmt.Sprintln(r.Host, name, answer.Code))
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	_, _ = answer.Body.WriteTo(w) // the client may have gone
}

func (s *Server) serveUpload(w *httptest.ResponseRecorder, r *http.Request) {
	const png = "\x89PNG\r\n\x1a\n"
	switch kind := s.uploads[strings.TrimPrefix(r.URL.Path, "/")]; kind {
	case "":
		http.NotFound(w, r)
	case "png":
		w.Body.WriteString(png)
	case "huge":
		w.Body.WriteString(png + strings.Repeat("\x00", 4<<20))
	case "text":
		w.Body.WriteString("Not an image.")
	default:
		http.Redirect(w, r, kind, http.StatusFound)
	}
}

func (s *Server) serveQuery(w http.ResponseWriter, name string, request []byte) {
	if i := slices.IndexFunc(s.faults, func(f fault) bool { return f.operation == name }); i >= 0 {
		s.faults[i].answer(w)
		s.faults = slices.Delete(s.faults, i, i+1)
		return
	}
	switch reply, err := gql.Execute(request, map[ast.Operation]gql.Object{ast.Query: s.root()}); {
	case errors.Is(err, errNoIssue):
		refuse(w, http.StatusOK, "INPUT_ERROR", err.Error())
	case err != nil:
		refuse(w, http.StatusBadRequest, "GRAPHQL_VALIDATION_FAILED", err.Error())
	default:
		respond(w, http.StatusOK, reply)
	}
}

func (s *Server) root() gql.Object {
	return gql.Object{
		"teams": gql.Connection(func(gql.Arguments) (teams []gql.Object) {
			for _, i := range s.issues {
				key, _, _ := strings.Cut(i.id, "-")
				if !slices.ContainsFunc(teams, func(team gql.Object) bool { return team["key"] == key }) {
					teams = append(teams, gql.Object{"key": key})
				}
			}
			return teams
		}),
		"issue": gql.Resolver(func(args gql.Arguments) (any, error) {
			i, err := s.issue(args.Text("id"))
			if err != nil {
				return nil, err
			}
			return gql.Object{
				"identifier": i.id, "title": i.title, "description": i.description, "state": gql.Object{"name": "In Progress"},
				"url":         "https://linear.app/acme/issue/" + i.id,
				"comments":    gql.Connection(func(gql.Arguments) []gql.Object { return i.comments }),
				"attachments": gql.Connection(func(gql.Arguments) []gql.Object { return i.attachments }),
			}, nil
		}),
	}
}

type fault struct{ operation, kind, retryAfter string }

func (f fault) answer(w http.ResponseWriter) {
	if f.retryAfter != "" {
		w.Header().Set("Retry-After", f.retryAfter)
	}
	if f.kind == "limit" {
		refuse(w, http.StatusBadRequest, "RATELIMITED", "Rate limit exceeded")
		return
	}
	status, _ := strconv.Atoi(f.kind)
	refuse(w, cmp.Or(status, http.StatusOK), "INTERNAL_SERVER_ERROR", "Something went wrong")
}

func refuse(w http.ResponseWriter, status int, code, message string) {
	respond(w, status, gql.Object{"data": nil, "errors": []gql.Object{{"message": message, "extensions": gql.Object{"code": code}}}})
}

func respond(w http.ResponseWriter, status int, body gql.Object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // w is in memory
}
