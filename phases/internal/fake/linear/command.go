package linear

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"gh-review/phases/internal/fake/gql"
)

type issue struct {
	id, title             string
	description           any // null when empty
	comments, attachments []gql.Object
}

func (s *Server) issue(id string) (*issue, error) {
	if i := slices.IndexFunc(s.issues, func(i *issue) bool { return i.id == id }); i >= 0 {
		return s.issues[i], nil
	}
	return nil, errNoIssue
}

var requiredWords = map[string]int{"issue": 3, "comment": 3, "attach": 4, "upload": 3, "fail": 3, "requests": 1}

// Command runs one of the commands that the package comment lists.
func (s *Server) Command(args []string, stdout io.Writer) (err error) {
	if len(args) == 0 || requiredWords[args[0]] == 0 || len(args) < requiredWords[args[0]] {
		return fmt.Errorf("%q is not a command that the package comment lists", args)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	switch args[0] {
	case "issue":
		created := &issue{id: args[1], title: args[2]}
		if len(args) > 3 {
			var description []byte
			description, err = os.ReadFile(args[3])
			created.description = string(description)
		}
		s.issues = append(s.issues, created)
	case "upload":
		s.uploads[args[1]] = args[2]
	case "fail":
		s.faults = append(s.faults, fault{args[1], args[2], strings.Join(args[3:], "")})
	case "requests":
		_, err = fmt.Fprintf(stdout, "requests: %d\n%s", len(s.requests), strings.Join(s.requests, ""))
	default:
		err = s.addTo(args)
	}
	return err
}

func (s *Server) addTo(args []string) error {
	i, err := s.issue(args[1])
	if err != nil {
		return err
	}
	if args[0] == "attach" {
		i.attachments = append(i.attachments, gql.Object{"title": args[2], "subtitle": nil, "url": args[3]})
		return nil
	}
	created := time.Unix(int64(len(i.comments)), 0).UTC().Format(time.RFC3339)
	i.comments = slices.Insert(i.comments, 0, gql.Object{"body": args[2], "createdAt": created}) // the newest comes first
	return nil
}
