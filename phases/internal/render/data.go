package render

import (
	"fmt"
	"strings"
	"unicode/utf16"
)

// Text makes lines of any length inert, for a terminal.
func Text(s string) string {
	lines := strings.Split(s, "\n")
	for i, text := range lines {
		lines[i] = visible(text)
	}
	return disarm(strings.Join(lines, "\n"))
}

// JSON escapes what a terminal or a CI log would act on. The document's value stays the same.
func JSON(document []byte) string {
	var out strings.Builder
	for _, r := range strings.ReplaceAll(string(document), "##[", `##\u005b`) {
		if r <= '~' || !unsafe(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
