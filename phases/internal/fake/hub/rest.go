package hub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
)

const bodyLimit = 65536

var routes = map[string]struct {
	name  string
	serve func(*Server, http.ResponseWriter, *http.Request)
}{
	"POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews":        {"CreateReview", (*Server).createReview},
	"GET /repos/{owner}/{repo}/collaborators/{username}/permission": {"Permission", (*Server).permission},
	"GET /repos/{owner}/{repo}/actions/jobs/{job_id}/logs":          {"JobLog", (*Server).redirectToLog},
}

// Routes lists the REST routes that the fake serves, spelled as in GitHub's OpenAPI description.
func Routes() []string { return slices.Sorted(maps.Keys(routes)) }

var stateAfter = map[string]string{"": pending, "APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}

type reviewRequest struct {
	Commit   string    `json:"commit_id"`
	Event    string    `json:"event"`
	Body     string    `json:"body"`
	Comments []comment `json:"comments"`
}

func (s *Server) createReview(w http.ResponseWriter, r *http.Request) {
	number, _ := strconv.Atoi(r.PathValue("pull_number"))
	p := s.pull(r.PathValue("owner")+"/"+r.PathValue("repo"), number)
	if p == nil {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	var request reviewRequest
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil {
		refuse(w, http.StatusBadRequest, "Problems parsing JSON: "+err.Error())
		return
	}
	request.Commit = cmp.Or(request.Commit, p.head())
	if cause := cmp.Or(s.reviewRefusal(p, request), commentsRefusal(p, request)); cause != "" {
		unprocessable(w, cause)
		return
	}
	created := &review{author: s.viewer.login, state: stateAfter[request.Event], commit: request.Commit, body: request.Body, comments: request.Comments}
	s.addReview(p, created)
	respond(w, http.StatusOK, restReview(r.Host, p, created))
}

func restReview(host string, p *pull, r *review) map[string]any {
	pullURL := fmt.Sprintf("https://%s/repos/%s/pulls/%d", host, p.repo.fullName(), p.number)
	return map[string]any{
		"id": r.id, "node_id": fmt.Sprint("PRR_", r.id), "user": nil, "author_association": "COLLABORATOR",
		"state": r.state, "body": r.body, "commit_id": r.commit,
		"html_url": p.reviewURL(host, r), "pull_request_url": pullURL,
		"_links": map[string]any{"html": map[string]any{"href": p.reviewURL(host, r)}, "pull_request": map[string]any{"href": pullURL}},
	}
}

// reviewRefusal returns GitHub's words for what is wrong with a review, or "".
func (s *Server) reviewRefusal(p *pull, request reviewRequest) string {
	if s.draftOf(p) != nil {
		return "User can only have one pending review per pull request"
	}
	return s.submissionRefusal(p, request)
}

func (s *Server) draftOf(p *pull) *review {
	for _, r := range p.reviews {
		if r.state == pending && r.author == s.viewer.login {
			return r
		}
	}
	return nil
}

func (s *Server) submissionRefusal(p *pull, request reviewRequest) string {
	own := p.author == s.viewer.login
	switch {
	case stateAfter[request.Event] == "":
		return "Variable $event of type PullRequestReviewEvent was provided invalid value"
	case own && request.Event == "APPROVE":
		return "Review Can not approve your own pull request"
	case own && request.Event == "REQUEST_CHANGES":
		return "Review Can not request changes on your own pull request"
	case s.viewer.actions && request.Event == "APPROVE":
		return "GitHub Actions is not permitted to approve pull requests."
	case !p.hasCommit(request.Commit):
		return "The commitOID is not part of the pull request"
	case request.Event != "" && request.Event != "APPROVE" && len(request.Comments) == 0:
		return bodyRefusal(request.Body)
	case request.Body != "":
		return bodyRefusal(request.Body)
	}
	return ""
}

func bodyRefusal(body string) string {
	switch {
	case body == "":
		return "Body can't be blank"
	case utf8.RuneCountInString(body) > bodyLimit:
		return fmt.Sprintf("Body is too long (maximum is %d characters)", bodyLimit)
	}
	return ""
}

func commentsRefusal(p *pull, request reviewRequest) string {
	if len(request.Comments) == 0 {
		return ""
	}
	files, err := p.diff(request.Commit)
	if err != nil {
		return err.Error()
	}
	for _, c := range request.Comments {
		if cause := cmp.Or(bodyRefusal(c.Body), anchorRefusal(files, c)); cause != "" {
			return cause
		}
	}
	return ""
}

func anchorRefusal(files []*gitdiff.File, c comment) string {
	var hunks []*gitdiff.TextFragment
	changed := false
	for _, file := range files {
		if cmp.Or(file.NewName, file.OldName) == c.Path {
			hunks, changed = append(hunks, file.TextFragments...), true
		}
	}
	end, start := hunkOf(hunks, c.Side, c.Line), hunkOf(hunks, c.StartSide, c.StartLine)
	switch {
	case !changed:
		return "Path could not be resolved"
	case end < 0:
		return "Line could not be resolved"
	case c.StartLine == 0:
		return ""
	case start < 0:
		return "Pull request review thread start line must be part of the diff"
	case start != end:
		return "Pull request review thread start line must be part of the same hunk as the line."
	case c.StartSide == c.Side && c.StartLine >= c.Line:
		return "Pull request review thread start line must precede the end line."
	}
	return ""
}

// hunkOf returns the index of the hunk that shows a line, or -1.
func hunkOf(hunks []*gitdiff.TextFragment, side string, line int) int {
	return slices.IndexFunc(hunks, func(hunk *gitdiff.TextFragment) bool {
		first, count := hunk.NewPosition, hunk.NewLines
		if side == "LEFT" {
			first, count = hunk.OldPosition, hunk.OldLines
		}
		return first <= int64(line) && int64(line) < first+count
	})
}
