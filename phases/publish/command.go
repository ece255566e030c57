package publish

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"gh-review/phases/internal/github"
)

const (
	dismissCommand = "/review dismiss"
	noReason       = "No reason was given."
)

var (
	commandLine = regexp.MustCompile(`(?i)^/review[ \t]+dismiss[:,.]?(\s|$)`)
	signature   = regexp.MustCompile(`(?m)^-- ?$`)
)

// commandIn returns the words after a dismissal command. It must begin a line of the author's
// own prose: in a quote, a list, code, HTML or a post that a model wrote, it is no command.
func commandIn(body string) (words string, found bool) {
	if _, before, marked := parseMarker[dismissalMarker](body); marked {
		body = before
	} else if hasMarker(body) {
		return "", false
	}
	// Markdown would take the line that opens an e-mail's signature for the underline of a heading.
	source := []byte(signature.Split(strings.ReplaceAll(body, "\r\n", "\n"), 2)[0])
	for block := goldmark.DefaultParser().Parse(text.NewReader(source)).FirstChild(); block != nil; block = block.NextSibling() {
		if html, isHTML := block.(*ast.HTMLBlock); isHTML && html.HTMLBlockType >= ast.HTMLBlockType6 {
			break // an element such as <blockquote> can hold the paragraphs that follow
		}
		if block.Kind() != ast.KindParagraph {
			continue
		}
		startsLine := true
		for node := block.FirstChild(); node != nil; node = node.NextSibling() {
			piece, isText := node.(*ast.Text)
			if isText && startsLine {
				rest := source[piece.Segment.Start:]
				if command := commandLine.Find(rest); command != nil {
					return oneLine(string(rest[len(command):])), true
				}
			}
			startsLine = isText && (piece.SoftLineBreak() || piece.HardLineBreak())
		}
	}
	return "", false
}

// hasMarker reports whether a post ends as this program's do, whoever wrote it.
func hasMarker(body string) bool {
	body = strings.TrimSpace(body)
	return strings.HasPrefix(body[strings.LastIndexByte(body, '\n')+1:], github.MarkerPrefix)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func reasonOf(words string) string { return cmp.Or(words, noReason) }
