// Package charset reads text in whatever encoding it was saved, and writes edits back in the same one.
package charset

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

const byteOrderMark = "\uFEFF"

// Decode returns content as UTF-8, with the same lines. A byte-order mark decides first, then
// a declaration in the file. A guess comes last, and only for the lines that are not UTF-8.
func Decode(content []byte) string {
	if e := wide(content); e != nil {
		return strings.TrimPrefix(decode(e, content), byteOrderMark)
	}
	l := legacyOf(content)
	if l.Encoding == nil {
		return strings.TrimPrefix(string(content), byteOrderMark)
	}
	var text strings.Builder
	for line := range bytes.Lines(content) {
		text.WriteString(l.decodeLine(line))
	}
	return strings.TrimPrefix(text.String(), byteOrderMark)
}

// IsUTF8 reports whether the content is UTF-8 and claims to be nothing else.
func IsUTF8(content []byte) bool { return !IsWide(content) && legacyOf(content).Encoding == nil }

// legacy is the encoding of the lines that are not UTF-8. It is zero if there can be none.
type legacy struct {
	encoding.Encoding
	declared bool
}

func legacyOf(content []byte) legacy {
	if e := declaredIn(content); e != nil {
		return legacy{e, true}
	}
	if utf8.Valid(content) {
		return legacy{}
	}
	var sample []byte
	for line := range bytes.Lines(content) {
		if !utf8.Valid(line) && len(sample) < longestSample {
			sample = append(sample, line...)
		}
	}
	return legacy{Encoding: guess(sample)}
}

// isUTF8 allows for a file that was converted and kept its old declaration. A two-byte
// sequence proves nothing there, because many of them are also characters of GBK and its like.
func (l legacy) isUTF8(line []byte) bool {
	_, singleByte := l.Encoding.(*charmap.Charmap)
	longSequence := func(r rune) bool { return utf8.RuneLen(r) > 2 }
	return utf8.Valid(line) && (!l.declared || singleByte || bytes.ContainsFunc(line, longSequence))
}

func (l legacy) decodeLine(line []byte) string {
	if isASCII(line) || l.isUTF8(line) {
		return string(line)
	}
	if text := decode(l, line); (l.declared || l.Encoding != western) && !strings.ContainsRune(text, utf8.RuneError) {
		return text
	}
	var text strings.Builder
	for len(line) > 0 {
		r, size := utf8.DecodeRune(line)
		if r == utf8.RuneError && size == 1 {
			r = western.DecodeByte(line[0])
		}
		text.WriteRune(r)
		line = line[size:]
	}
	return text.String()
}

// decode turns bad input into U+FFFD.
func decode(e encoding.Encoding, content []byte) string {
	text, _ := e.NewDecoder().Bytes(content)
	return string(text)
}

func isASCII(content []byte) bool {
	return !slices.ContainsFunc(content, func(b byte) bool { return b >= utf8.RuneSelf })
}

// Spellings lists the bytes that a text may be in a file, UTF-8 first.
func Spellings(text string) []string {
	spellings := []string{text}
	if isASCII([]byte(text)) {
		return spellings
	}
	for _, e := range common {
		if encoded, err := e.NewEncoder().String(text); err == nil && !slices.Contains(spellings, encoded) {
			spellings = append(spellings, encoded)
		}
	}
	return spellings
}
