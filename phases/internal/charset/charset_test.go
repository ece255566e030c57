package charset

import (
	"bytes"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"pgregory.net/rapid"
)

func TestTextIsReadAndRewrittenInItsEncoding(t *testing.T) {
	for _, tt := range []struct {
		saved encoding.Encoding
		text  string
	}{
		{simplifiedchinese.GBK, "# -*- coding: gbk -*-\nx = '一'\n"},
		{simplifiedchinese.GBK, "#!/usr/bin/python\r\n# coding=cp936\r\nx = '价格'\r\n"},
		{simplifiedchinese.GBK, "# coding: gb2312\nx = '价格'\n"},
		{japanese.ShiftJIS, "# encoding: Shift_JIS\nx = '表示'\n"},
		{japanese.EUCJP, "# vim: set fileencoding=euc_jp :\nx = '価格'\n"},
		{korean.EUCKR, "# coding: cp949\nx = '가'\n"},
		{traditionalchinese.Big5, "<html>\n<head>\n<meta charset=\"big5\">\nx 價格\n"},
		{charmap.KOI8R, "<?xml version=\"1.0\" encoding=\"KOI8-R\"?>\n<x>цена</x>\n"},
		{charmap.ISO8859_2, "@charset \"iso-8859-2\";\n.x { content: 'żółć' }\n"},
		{charmap.ISO8859_15, "# coding: iso8859_15\nx = '€'\n"},
		{charmap.Windows1250, "# coding: cp1250\nx = 'č'\n"},
		{charmap.ISO8859_1, "# coding: latin-1\nx = 'é'\n"},
		{encoding.Nop, "# coding: gbk\nx = '价格'\n"},
		{encoding.Nop, "# coding: latin-1\nx = 'é'\n"},
		{encoding.Nop, "# coding: utf-16\nx = 1\n"},
		{encoding.Nop, "# coding: cp037\nx = 1\n"},
		{encoding.Nop, "# coding: iso-2022-jp\n# \x1b$B\nx = 1\n"},
		{encoding.Nop, "# coding: nonsense\nx = 'é'\n"},
		{unicode.UTF8BOM, "x = 'é'\n"},
		{unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "x = 'é'\n"},
		{unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "x = 1234\n"},
		{utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "x = 'é'\n"},
		{charmap.Windows1252, "x = 'ação à côté'\n"},
		{simplifiedchinese.GBK, "x = 1 // 计算总价，单位是分\n"},
		{japanese.ShiftJIS, "x = 1 // 合計を計算する\n"},
		{japanese.EUCJP, "x = 1 // 合計を計算する\n"},
		{korean.EUCKR, "x = 1 // 합계를 계산합니다\n"},
		{charmap.Windows1251, "x = 1 // считает общую сумму\n"},
	} {
		content, err := tt.saved.NewEncoder().Bytes([]byte(tt.text))
		if got := Decode(content); got != tt.text || err != nil {
			t.Errorf("%q: read as %q, %v", tt.text, got, err)
		}
		edited := strings.Replace(tt.text, "x ", "xyz ", 1)
		want, _ := tt.saved.NewEncoder().Bytes([]byte(edited))
		if got, ok := Rewrite(content, edited); !ok || !bytes.Equal(got, want) {
			t.Errorf("%q: rewritten as %q, %v", tt.text, got, ok)
		}
	}
}

func TestAStrayByteSpoilsNothingElse(t *testing.T) {
	const content = "价格 = 1\n价格 caf\xe9\nx = 1\n"
	if got := Decode([]byte(content)); got != "价格 = 1\n价格 café\nx = 1\n" {
		t.Errorf("read as %q", got)
	}
	if got, _ := Rewrite([]byte(content), "价格 = 1\n价格 café\nx = 'é'\n"); string(got) != "价格 = 1\n价格 caf\xe9\nx = 'é'\n" {
		t.Errorf("rewritten as %q", got)
	}
	if got, ok := Rewrite([]byte("# coding: latin-1\nx = 1\n"), "# coding: latin-1\nx = '价'\n"); ok {
		t.Errorf("Latin-1 took %q", got)
	}
}

func TestLinesAndUntouchedBytesAreKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		header := rapid.SampledFrom([]string{"#\n", "# coding: gbk\n", "# coding: sjis\n", "# coding: latin-1\n"}).Draw(t, "header")
		content := append([]byte(header), rapid.SliceOf(rapid.ByteMin(1)).Draw(t, "body")...)
		content = append(content, '\n')
		text := Decode(content)
		if strings.Count(text, "\n") != bytes.Count(content, []byte("\n")) {
			t.Fatalf("lines changed: %q", text)
		}
		if got, ok := Rewrite(content, text+"end\n"); !ok || string(got) != string(content)+"end\n" {
			t.Fatalf("rewritten as %q, %v", got, ok)
		}
	})
}
