package charset

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
)

// declaration matches a comment for Python, Ruby, Emacs or Vim in the first two lines,
// an XML or CSS declaration, an HTML meta tag, and the header of a gettext catalogue.
var declaration = regexp.MustCompile(`(?i)(?:\A(?:.*\n)?[ \t]*(?:#|//|/\*|--|;|%|"|<\?|<!--).*?coding\s*[:=]|\A@charset|` +
	`<meta\s[^>]*charset\s*=|(?m:^)"Content-Type:.*charset=)[ \t]*["']?([\w.-]+)`)

// aliases are the names of Python, Ruby and Emacs that no registry lists, without their separators.
var aliases = map[string]string{
	"cp936": "gbk", "ms936": "gbk", "euccn": "gbk", "chinesegbk": "gbk", "cp950": "big5", "big5hkscs": "big5",
	"cp932": "sjis", "shiftjis": "sjis", "eucjp": "euc-jp", "ujis": "euc-jp", "cp949": "euc-kr", "uhc": "euc-kr", "euckr": "euc-kr",
	"cp874": "windows-874", "macroman": "macintosh", "maccyrillic": "x-mac-cyrillic", "latin9": "iso-8859-15", "isolatin1": "latin1",
}

var lineEnding = regexp.MustCompile(`-(unix|dos|mac)$`)

// declaredIn returns the encoding other than UTF-8 that content declares, or nil.
func declaredIn(content []byte) encoding.Encoding {
	start := content[:min(len(content), 1024)]
	folded := bytes.ToLower(start)
	if !bytes.Contains(folded, []byte("coding")) && !bytes.Contains(folded, []byte("charset")) || bytes.HasPrefix(start, []byte(byteOrderMark)) {
		return nil
	}
	match := declaration.FindSubmatch(start)
	if match == nil {
		return nil
	}
	name := lineEnding.ReplaceAllString(strings.ReplaceAll(strings.ToLower(string(match[1])), "_", "-"), "")
	bare := strings.ReplaceAll(name, "-", "")
	for _, spelling := range []string{cmp.Or(aliases[bare], name), bare} {
		e, _ := ianaindex.IANA.Encoding(spelling)
		if e == nil {
			e, _ = htmlindex.Get(spelling)
		}
		if e != nil && e != unicode.UTF8 && !strings.Contains(bare, "ascii") && keepsASCII(e) {
			return e
		}
	}
	return nil
}

// keepsASCII keeps a declaration from turning plain code into something else.
func keepsASCII(e encoding.Encoding) bool {
	const plain = "az AZ 09 ~{ab~}\\\n"
	return e != japanese.ISO2022JP && decode(e, []byte(plain)) == plain
}
