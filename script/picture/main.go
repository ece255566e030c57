// Picture draws a terminal's output as SVG. To renew the README's picture, on Linux:
//
//	TERM=xterm script -qec 'script/demo 2>/dev/null' /dev/null </dev/null | go run ./script/picture >docs/review.svg
package main

import (
	"fmt"
	"html"
	"io"
	"log"
	"os"
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	prompt      = "\x1b[2m$\x1b[0m gh review --base main\n"
	margin      = 16
	lineHeight  = 18
	columnWidth = 8
)

// styles has the attributes for each of the report's tones.
var styles = map[string]string{
	"1":    `font-weight="bold"`,
	"2":    `fill="#8b949e"`,
	"36":   `fill="#79c0ff"`,
	"1;31": `fill="#ff7b72" font-weight="bold"`,
	"1;32": `fill="#7ee787" font-weight="bold"`,
	"1;33": `fill="#e3b341" font-weight="bold"`,
}

var painted = regexp.MustCompile(`\x1b\[([\d;]+)m([^\x1b]*)\x1b\[0m`)

func main() {
	output, err := io.ReadAll(os.Stdin)
	if err != nil {
		log.Fatal(err)
	}
	if !painted.Match(output) {
		log.Fatal("the input has no colour: run the demo on a terminal, as `go doc ./script/picture` shows")
	}
	fmt.Print(draw(prompt + strings.ReplaceAll(string(output), "\r", "")))
}

func draw(output string) string {
	var body strings.Builder
	lines := strings.Split(strings.TrimSpace(output), "\n")
	columns := 0
	for i, line := range lines {
		columns = max(columns, ansi.StringWidth(line))
		text := painted.ReplaceAllStringFunc(html.EscapeString(line), func(span string) string {
			match := painted.FindStringSubmatch(span)
			return "<tspan " + styles[match[1]] + ">" + match[2] + "</tspan>"
		})
		fmt.Fprintf(&body, "<text x=\"%d\" y=\"%d\" xml:space=\"preserve\">%s</text>\n", margin, margin+12+i*lineHeight, ansi.Strip(text))
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="13" fill="#e6edf3">
<rect width="100%%" height="100%%" rx="8" fill="#0d1117"/>
%s</svg>
`, 2*margin+columns*columnWidth, 2*margin+len(lines)*lineHeight, body.String())
}
