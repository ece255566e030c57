package cli

import (
	"bytes"
	"fmt"
	"io"

	"github.com/cli/go-gh/v2/pkg/jq"
	"github.com/itchyny/gojq"

	"gh-review/phases/internal/render"
	"gh-review/phases/internal/ui"
	"gh-review/schema"
)

// output is the form in which a review is printed.
type output struct {
	json    bool
	jq      string
	format  string
	verbose bool
}

// check finds a bad expression before the review is paid for.
func (o output) check() error {
	if o.jq == "" {
		return nil
	}
	query, err := gojq.Parse(o.jq)
	if err == nil {
		_, err = gojq.Compile(query)
	}
	if err != nil {
		return fmt.Errorf("invalid --jq expression: %w", err)
	}
	return nil
}

func (o output) print(review schema.Review, console *ui.Console) error {
	out := console.Out()
	width, color := console.Style()
	var text string
	switch {
	case o.json || o.jq != "":
		return o.printJSON(review, console)
	case o.format == "markdown":
		text = render.Markdown(review)
	case o.format == "sarif":
		var err error
		if text, err = render.SARIF(review); err != nil {
			return err
		}
	default:
		text = render.Terminal(review, render.Style{Width: width, Color: color, Verbose: o.verbose})
	}
	_, err := io.WriteString(out, text)
	return err
}

// printJSON prints a value, or what --jq selects of it, so that no text in it can act on a terminal.
func (o output) printJSON(value any, console *ui.Console) error {
	data, err := schema.Marshal(value)
	if err != nil {
		return err
	}
	text := render.JSON(data)
	if o.jq != "" {
		var selected bytes.Buffer
		if err := jq.Evaluate(bytes.NewReader(data), &selected, o.jq); err != nil {
			return err
		}
		text = selected.String()
		if width, _ := console.Style(); width > 0 { // a pipe gets the exact value
			text = render.Text(text)
		}
	}
	_, err = io.WriteString(console.Out(), text)
	return err
}
