package limits

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxTextBytes is how much of an error or a note is kept.
const MaxTextBytes = 16 << 10

// CleanText makes any bytes safe to store and to print, in at most limit bytes
// (at least 64). Control characters other than newline and tab, and bytes that
// are not UTF-8, become visible escapes. A long text loses its middle, with a mark.
func CleanText(text string, limit int) string {
	if len(text) <= limit {
		if clean := escape(text); len(clean) <= limit {
			return clean
		}
	}
	const markRoom = 40
	half := (limit - markRoom) / 2
	head, tail := half, half
	for len(escape(text[:Boundary(text, head)])) > half {
		head = head * 3 / 4
	}
	for len(escape(text[Boundary(text, len(text)-tail):])) > half {
		tail = tail * 3 / 4
	}
	from, to := Boundary(text, head), Boundary(text, len(text)-tail)
	return fmt.Sprintf("%s[… %d bytes cut …]%s", escape(text[:from]), to-from, escape(text[to:]))
}

// Boundary moves an offset into text, and back to the start of its character.
func Boundary(text string, at int) int {
	at = min(max(at, 0), len(text))
	for back := 1; back < utf8.UTFMax && at > 0 && at < len(text) && !utf8.RuneStart(text[at]); back++ {
		at--
	}
	return at
}

func needsEscape(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r))
}

func escape(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var out strings.Builder
	for text = strings.ReplaceAll(text, "\r\n", "\n"); text != ""; {
		r, size := utf8.DecodeRuneInString(text)
		char := text[:size]
		if needsEscape(r) || r == utf8.RuneError && size == 1 {
			char = strings.Trim(strconv.QuoteToASCII(char), `"`)
		}
		out.WriteString(char)
		text = text[size:]
	}
	return out.String()
}
