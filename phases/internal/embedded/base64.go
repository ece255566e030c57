package embedded

import (
	"bytes"
	"encoding/base64"
	"net/http"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	shortestBlob = 2000
	// Encoded text stays in view for as long as a line of code would.
	shortestText = 20_000
)

var (
	declaredMedia = regexp.MustCompile(`data:((?:image|font|audio|video)/[\w.+-]{1,30}|application/(?:x-)?font-\w{1,10})(?:;[\w=-]+)*;base64,$`)
	sniffedMedia  = regexp.MustCompile(`^(image|font|audio|video)/`)
	sourceMap     = regexp.MustCompile(`[#@] sourceMappingURL=data:application/json(?:;[\w=-]+)*;base64,$`)
)

// blobs finds the long runs of base64 in a part of a text.
func blobs(text string, from, to int) []Data {
	var found []Data
	for start := from; start < to; start++ {
		end := start
		for end < to && isBase64(text[end]) {
			end++
		}
		if end-start >= shortestBlob {
			if d, ok := identify(text[max(0, start-100):start], text[start:end]); ok {
				d.start, d.end = start, end
				found = append(found, d)
			}
		}
		start = end
	}
	return found
}

func isBase64(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '+' || b == '/'
}

// identify believes the bytes before the label: a data URI may call a script a picture.
func identify(before, run string) (Data, bool) {
	content, _ := base64.RawStdEncoding.DecodeString(run[:len(run)/4*4]) // it has only that alphabet
	sniffed := http.DetectContentType(content)
	declared := declaredMedia.FindStringSubmatch(before)
	switch {
	case sourceMap.MatchString(before) && bytes.HasPrefix(content, []byte("{")):
		return Data{Kind: "source-map", Sort: Inert}, true
	case isWriting(content) && bytes.Contains(content, []byte("<svg")) && !runsScript.Match(content) && declared != nil:
		return Data{Kind: "image/svg+xml", Sort: Inert}, true
	case isWriting(content):
		return Data{Kind: "encoded-text", Sort: Text}, len(run) >= shortestText
	case sniffedMedia.MatchString(sniffed):
		return Data{Kind: sniffed, Sort: Inert}, true
	case declared != nil && !isPacked(sniffed, content) && !phrase.Match(content):
		return Data{Kind: declared[1], Sort: Inert}, true
	}
	// A long number, name or sum is no base64.
	mixed := strings.ContainsFunc(run, unicode.IsUpper) && strings.ContainsFunc(run, unicode.IsLower) && strings.ContainsFunc(run, unicode.IsDigit)
	return Data{Kind: "base64", Sort: Unknown}, mixed && strings.Count(run, "+")*10 < len(run) || strings.HasSuffix(before, ";base64,")
}

// phrase matches a stretch of text that random bytes never hold.
var phrase = regexp.MustCompile(`[ -~]{16}[ (;][ -~]{16}`)

// isPacked holds for an archive or a program.
func isPacked(sniffed string, content []byte) bool {
	known := strings.HasPrefix(sniffed, "application/") && sniffed != "application/octet-stream" && !strings.Contains(sniffed, "font")
	return known || bytes.HasPrefix(content, []byte("\x7fELF")) || bytes.HasPrefix(content, []byte("MZ"))
}

// isWriting holds for text with words or statements, also behind a few bytes that imitate a picture.
func isWriting(content []byte) bool {
	const header = 64
	body := content[header : len(content)-utf8.UTFMax]
	printable := 0
	for _, r := range string(body) {
		if r != utf8.RuneError && (unicode.IsPrint(r) || unicode.IsSpace(r)) {
			printable += utf8.RuneLen(r)
		}
	}
	return printable*100 >= len(body)*95 && bytes.ContainsAny(body, " \n(;")
}

// runsScript matches markup that does more than show something.
var runsScript = regexp.MustCompile(`(?i)(<|\\u003c)(script|iframe|object|embed|foreignobject)|javascript:|\son[a-z]+\s*=`)
