package charset

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// IsWide reports whether the content is UTF-16 or UTF-32, which git takes for binary.
func IsWide(content []byte) bool { return wide(content) != nil }

// wide returns the content's UTF-16 or UTF-32, or nil. Its byte-order mark decodes as U+FEFF.
func wide(content []byte) encoding.Encoding {
	whole := len(content)%4 == 0
	switch {
	case whole && bytes.HasPrefix(content, []byte{0xFF, 0xFE, 0, 0}) && bytes.Contains(content, []byte{'\n', 0, 0, 0}):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case whole && bytes.HasPrefix(content, []byte{0, 0, 0xFE, 0xFF}) && bytes.Contains(content, []byte{0, 0, 0, '\n'}):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	}
	if order, ok := utf16Order(content); ok {
		return unicode.UTF16(order, unicode.IgnoreBOM)
	}
	return nil
}

// utf16Order recognises UTF-16 by its byte-order mark, or by ASCII text with every other byte zero.
func utf16Order(content []byte) (unicode.Endianness, bool) {
	switch {
	case len(content) > 2 && !bytes.Contains(content, []byte{0}) && utf8.Valid(content[2:]):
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
