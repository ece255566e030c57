package charset

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
)

// Rewrite returns content changed so that it decodes to text. It fails if the
// encoding cannot say that, or if bytes that the edit leaves alone would change.
func Rewrite(content []byte, text string) ([]byte, bool) {
	var rewritten []byte
	var ok bool
	if e := wide(content); e != nil {
		rewritten, ok = recode(e, content, decode(e, content), markOf(decode(e, content))+text)
	} else {
		mark := markOf(string(content))
		rewritten, ok = legacyOf(content).rewrite(content[len(mark):], text)
		rewritten = append([]byte(mark), rewritten...)
	}
	return rewritten, ok && Decode(rewritten) == text
}

func markOf(text string) string {
	if strings.HasPrefix(text, byteOrderMark) {
		return byteOrderMark
	}
	return ""
}

// rewrite encodes only the lines from the first to the last that differ.
func (l legacy) rewrite(content []byte, text string) ([]byte, bool) {
	if l.Encoding == nil {
		return []byte(text), true
	}
	old, lines := slices.Collect(bytes.Lines(content)), slices.Collect(strings.Lines(text))
	inUTF8 := func(line []byte) bool { return !isASCII(line) && l.isUTF8(line) }
	mixed := slices.ContainsFunc(old, inUTF8)
	start, end := 0, len(content)
	for len(old) > 0 && len(lines) > 0 && l.decodeLine(old[0]) == lines[0] {
		start += len(old[0])
		old, lines = old[1:], lines[1:]
	}
	for len(old) > 0 && len(lines) > 0 && l.decodeLine(old[len(old)-1]) == lines[len(lines)-1] {
		end -= len(old[len(old)-1])
		old, lines = old[:len(old)-1], lines[:len(lines)-1]
	}
	var before strings.Builder
	for _, line := range old {
		before.WriteString(l.decodeLine(line))
	}
	e := l.Encoding
	if mixed && before.String() == string(content[start:end]) {
		e = encoding.Nop
	}
	middle, ok := recode(e, content[start:end], before.String(), strings.Join(lines, ""))
	return slices.Concat(content[:start], middle, content[end:]), ok
}

// recode encodes after, provided that encoding before gives the very bytes that it came from.
func recode(e encoding.Encoding, raw []byte, before, after string) ([]byte, bool) {
	if same, err := e.NewEncoder().Bytes([]byte(before)); err != nil || !bytes.Equal(same, raw) {
		return nil, false
	}
	encoded, err := e.NewEncoder().Bytes([]byte(after))
	return encoded, err == nil
}
