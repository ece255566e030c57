package config

import (
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxBytes = 256 << 10

var errTooLarge = errors.New("it is larger than 256 KiB: move long texts to REVIEW.md")

// Parse fills a struct from YAML or JSON. name is the file that errors speak of.
func Parse(name, text string, into any) error {
	root, err := document(text)
	if err == nil && root != nil {
		err = new(decoder).value(root, reflect.ValueOf(into).Elem(), "the file")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// document returns the top node, or nil for a file that says nothing.
func document(text string) (*yaml.Node, error) {
	if len(text) > maxBytes {
		return nil, errTooLarge
	}
	var root *yaml.Node
	stream := yaml.NewDecoder(strings.NewReader(tidy(text)))
	for {
		var next yaml.Node
		switch err := stream.Decode(&next); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxError(text, err)
		case len(next.Content) == 0 || isNull(next.Content[0]):
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document starts here: remove the ---", next.Line)
		default:
			root = next.Content[0]
		}
	}
}

var (
	startsAsJSON    = regexp.MustCompile(`\A(\s|//.*|(?s:/\*.*?\*/))*\{`)
	stringOrComment = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|(?m:(?:^|[\s,{\[])//.*)|(?s:(?:^|\s)/\*.*?\*/)`)
	indentation     = regexp.MustCompile(`(?m)^[ \t]+`)
	unquotedGlob    = regexp.MustCompile(`(?m)(^\s*-|:|\[|,)\s*(\*[*./]|![\w*./])`)
)

// tidy removes what editors add and YAML refuses. Every line keeps its number.
func tidy(text string) string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x1a", "", "\u00a0", " ").Replace(text)
	text = indentation.ReplaceAllStringFunc(text, strings.NewReplacer("\t", "  ").Replace)
	if startsAsJSON.MatchString(text) {
		return withoutComments(text)
	}
	return text
}

func withoutComments(json string) string {
	return stringOrComment.ReplaceAllStringFunc(json, func(match string) string {
		if match[0] == '"' {
			return strings.ReplaceAll(match, `\/`, "/")
		}
		return strings.Trim(match[:1], "/\n") + strings.Repeat("\n", strings.Count(match, "\n"))
	})
}

func syntaxError(text string, err error) error {
	if at := unquotedGlob.FindStringIndex(text); at != nil {
		return fmt.Errorf("line %d: put a pattern that starts with * or ! in quotes", 1+strings.Count(text[:at[1]], "\n"))
	}
	cause := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(text, "```") {
		return errors.New("line 1: remove the ``` lines around the settings")
	}
	return fmt.Errorf("%s: correct the YAML or JSON there", cause)
}

func isNull(node *yaml.Node) bool { return node.ShortTag() == "!!null" }
