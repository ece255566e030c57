package hub

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"

	"gh-review/phases/internal/fake/gql"
)

type issue struct {
	repo        repository
	number      int
	title, body string
	comments    []post
}

// post is a comment in a conversation.
type post struct {
	id                   int
	author, editor, body string
	hidden               bool
}

func issueKey(fullName string, number any) string {
	return strings.ToLower(fmt.Sprint(fullName, "#", number))
}

func (s *Server) addIssue(args []string, _ *strings.Builder) error {
	number, err := strconv.Atoi(args[1])
	var body []byte
	if err == nil && len(args) > 3 {
		body, err = os.ReadFile(args[3])
	}
	owner, name, _ := strings.Cut(args[0], "/")
	s.issues[issueKey(args[0], number)] = &issue{repo: repository{owner: owner, name: name}, number: number, title: args[2], body: string(body)}
	return err
}

// issueRepository finds a repository that has issues and no folder.
func (s *Server) issueRepository(fullName string) (repository, bool) {
	for _, i := range s.issues {
		if strings.EqualFold(i.repo.fullName(), fullName) {
			return i.repo, true
		}
	}
	return repository{}, false
}

func (s *Server) addComment(args []string, _ *strings.Builder) error {
	comment := post{id: s.nextID(), author: args[2], body: args[3]}
	for _, option := range args[4:] {
		if login, ok := strings.CutPrefix(option, "editor="); ok {
			comment.editor = login
		} else if comment.hidden = option == "hidden"; !comment.hidden {
			return fmt.Errorf("want editor=LOGIN or hidden, not %q", option)
		}
	}
	if i := s.issues[issueKey(args[0], args[1])]; i != nil {
		i.comments = append(i.comments, comment)
		return nil
	}
	p, err := s.namedPull(args)
	if err == nil {
		p.comments = append(p.comments, comment)
	}
	return err
}

var permissionOf = map[string]string{"read": "read", "triage": "read", "write": "write", "maintain": "write", "admin": "admin"}

func (s *Server) setRole(args []string, _ *strings.Builder) error {
	if permissionOf[args[1]] == "" {
		return fmt.Errorf("unknown role %q", args[1])
	}
	s.roles[args[0]] = args[1]
	return nil
}

func (s *Server) permission(w http.ResponseWriter, r *http.Request) {
	if _, exists := s.repository(r.PathValue("owner") + "/" + r.PathValue("repo")); !exists {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	role := cmp.Or(s.roles[r.PathValue("username")], "read")
	respond(w, http.StatusOK, map[string]any{"permission": permissionOf[role], "role_name": role, "user": nil})
}

func (g graph) issueField(repo repository) gql.Resolver {
	return func(args gql.Arguments) (any, error) {
		i := g.issues[issueKey(repo.fullName(), args.Number("number"))]
		if i == nil {
			return nil, gql.NotFound(fmt.Sprint("an Issue with the number of ", args.Number("number")))
		}
		return g.issueNode(i), nil
	}
}

func (g graph) issueNode(i *issue) gql.Object {
	return gql.Object{
		"__typename": "Issue", "number": i.number, "title": i.title, "body": i.body, "state": "OPEN",
		"url":        fmt.Sprintf("https://%s/%s/issues/%d", strings.TrimPrefix(g.host, "api."), i.repo.fullName(), i.number),
		"repository": g.repositoryNode(i.repo),
		"comments":   g.commentsField(i.comments, ""),
	}
}

var closing = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? ([\w.-]+/[\w.-]+)?#(\d+)`)

func (g graph) closingField(p *pull) gql.Resolver {
	return gql.Connection(func(gql.Arguments) (nodes []gql.Object) {
		for _, match := range closing.FindAllStringSubmatch(p.body, -1) {
			if i := g.issues[issueKey(cmp.Or(match[1], p.repo.fullName()), match[2])]; i != nil {
				nodes = append(nodes, g.issueNode(i))
			}
		}
		return nodes
	})
}

func (g graph) commentsField(comments []post, address string) gql.Resolver {
	return gql.Connection(func(gql.Arguments) (nodes []gql.Object) {
		for _, c := range comments {
			nodes = append(nodes, g.commentNode(c, address))
		}
		return nodes
	})
}

func (g graph) commentNode(c post, address string) gql.Object {
	return gql.Object{
		"__typename": "IssueComment", "id": fmt.Sprint("IC_", c.id), "url": fmt.Sprint(address, "#issuecomment-", c.id),
		"createdAt": createdAt(c.id), "body": c.body, "isMinimized": c.hidden, "viewerDidAuthor": c.author == g.viewer.login,
		"author": user(c.author), "editor": user(c.editor), "lastEditedAt": editTime(c.editor),
	}
}

// editTime is null for text that nobody has edited.
func editTime(editor string) any {
	if editor == "" {
		return nil
	}
	return "2026-01-01T00:00:00Z"
}
