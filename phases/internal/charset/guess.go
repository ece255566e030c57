package charset

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
)

const longestSample = 16 << 10

// western takes every byte, and never joins one to its neighbour.
var western = charmap.Windows1252

// common is the encodings in which a search looks.
var common = []encoding.Encoding{
	western, charmap.ISO8859_15, charmap.Windows1250, charmap.ISO8859_2, charmap.Windows1251, charmap.KOI8R, charmap.CodePage866,
	charmap.Windows1253, charmap.Windows1254, charmap.Windows1255, charmap.Windows1256, charmap.Windows1257, charmap.Windows874,
	simplifiedchinese.GB18030, traditionalchinese.Big5, japanese.ShiftJIS, japanese.EUCJP, korean.EUCKR,
}

var kana = &unicode.RangeTable{R16: []unicode.Range16{{Lo: 0x3041, Hi: 0x30FC, Stride: 1}}}

// guess picks the encoding in which lines that are not UTF-8 read as one script. In doubt it is western.
func guess(sample []byte) encoding.Encoding {
	high, runs, oddRuns := highBytes(sample)
	invalid := len(sample) - len(strings.ToValidUTF8(string(sample), ""))
	// Korean is a subset of Chinese in bytes, so it takes some length to tell them apart.
	const shortestKorean = 14
	paired := oddRuns == 0
	switch {
	case 4*invalid < high: // UTF-8 with a stray byte
		return western
	case share(japanese.ShiftJIS, sample, kana) >= 0.2:
		return japanese.ShiftJIS
	case high < 3*runs: // accents inside words
		return western
	case share(japanese.EUCJP, sample, kana) >= 0.2:
		return japanese.EUCJP
	case paired && high >= shortestKorean && share(korean.EUCKR, sample, unicode.Hangul) >= 0.95:
		return korean.EUCKR
	case paired && share(simplifiedchinese.GBK, sample, unicode.Han) >= 0.6:
		return simplifiedchinese.GBK
	case share(charmap.Windows1251, sample, unicode.Cyrillic) >= 0.95:
		return charmap.Windows1251
	case share(traditionalchinese.Big5, sample, unicode.Han) >= 0.6:
		return traditionalchinese.Big5
	}
	return western
}

// highBytes counts the bytes outside ASCII, their runs, and the runs of odd length.
func highBytes(sample []byte) (count, runs, oddRuns int) {
	for run := range strings.FieldsFuncSeq(string(sample), func(r rune) bool { return r < utf8.RuneSelf }) {
		count += len(run)
		runs++
		oddRuns += len(run) % 2
	}
	return count, runs, oddRuns
}

// share is how much of the sample's text outside ASCII is in a script, or 0 if it does not decode.
func share(e encoding.Encoding, sample []byte, script *unicode.RangeTable) float64 {
	var all, inScript float64
	for _, r := range decode(e, sample) {
		if r == utf8.RuneError {
			return 0
		}
		if r >= utf8.RuneSelf {
			all++
		}
		if unicode.Is(script, r) {
			inScript++
		}
	}
	return inScript / max(all, 1)
}
