package diff

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// sniffLength is how far git looks for a NUL to call a file binary.
const sniffLength = 8000

// Decode returns a file's content as UTF-8, whichever way an editor saved it.
func Decode(content []byte) string {
	if order, ok := utf16Order(content); ok {
		content, _ = unicode.UTF16(order, unicode.UseBOM).NewDecoder().Bytes(content) // bad input becomes U+FFFD
	} else if !utf8.Valid(content) {
		content, _ = charmap.Windows1252.NewDecoder().Bytes(content)
	}
	return string(bytes.TrimPrefix(content, []byte("\uFEFF")))
}

// utf16Order recognises UTF-16 by its byte-order mark, or by ASCII text with every other byte zero.
func utf16Order(content []byte) (unicode.Endianness, bool) {
	switch {
	case len(content) > 2 && !hasNUL(content) && utf8.Valid(content[2:]):
		return unicode.LittleEndian, false // a mark in front of plain text would turn it into nonsense
	case bytes.HasPrefix(content, []byte{0xFF, 0xFE}):
		return unicode.LittleEndian, true
	case bytes.HasPrefix(content, []byte{0xFE, 0xFF}):
		return unicode.BigEndian, true
	}
	var zeros, letters [2]int
	pairs := min(len(content), 512) / 2
	for i, b := range content[:pairs*2] {
		if b == 0 {
			zeros[i%2]++
		} else if b >= ' ' && b <= '~' || b == '\n' || b == '\r' || b == '\t' {
			letters[i%2]++
		}
	}
	if pairs >= 4 && zeros[0] == pairs && letters[1] == pairs {
		return unicode.BigEndian, true
	}
	return unicode.LittleEndian, pairs >= 4 && zeros[1] == pairs && letters[0] == pairs
}

func hasNUL(content []byte) bool {
	return bytes.IndexByte(content[:min(len(content), sniffLength)], 0) >= 0
}

// isBinary is stricter than git's test, so that one NUL cannot hide a script from review.
func isBinary(content []byte) bool {
	if _, isUTF16 := utf16Order(content); isUTF16 || !hasNUL(content) || bytes.HasPrefix(content, []byte("#!")) {
		return false
	}
	start := content[:min(len(content), sniffLength)]
	controls := 0
	for _, b := range start {
		if b < '\t' || b > '\r' && b < ' ' {
			controls++
		}
	}
	return controls*50 > len(start)
}

// SplitLines cuts text into lines without their endings.
func SplitLines(text string) []string {
	lines := make([]string, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
	}
	return lines
}
