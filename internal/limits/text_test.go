package limits_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/rewindq/rewindq/internal/limits"
)

func TestCleanText(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "",
		"tab\tline\nü€😀 \\x00 \"\ufffd": "tab\tline\nü€😀 \\x00 \"\ufffd",
		"\x00\x1b[2J\x7f\u009b":         `\x00\x1b[2J\x7f\u009b`,
		"\xff\xe2\x82":                  `\xff\xe2\x82`,
		"a\r\nb\rc":                     "a\nb\\rc",
		"\u202egpj.exe":                 `\u202egpj.exe`,
		strings.Repeat("x", 64):         strings.Repeat("x", 64),
		strings.Repeat("0123456789", 7): "012345678901[… 46 bytes cut …]890123456789",
	} {
		if got := limits.CleanText(text, 64); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func FuzzCleanText(f *testing.F) {
	for _, piece := range []string{"x", "😀", "\x00", "\x80", "\r\n", "é\u202e", "\xf0\x9f\x98"} {
		for _, count := range []int{17, 33, 65, 5000} {
			f.Add(strings.Repeat(piece, count), uint8(count))
		}
	}
	f.Fuzz(func(t *testing.T, text string, extra uint8) {
		limit := 64 + int(extra)
		clean := limits.CleanText(text, limit)
		harmful := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }
		if len(clean) > limit || !utf8.ValidString(clean) || strings.ContainsFunc(clean, harmful) {
			t.Errorf("within %d bytes, got %q", limit, clean)
		}
		if again := limits.CleanText(clean, limit); again != clean {
			t.Errorf("cleaning %q again gives %q", clean, again)
		}
	})
}
