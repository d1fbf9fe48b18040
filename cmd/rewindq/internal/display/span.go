package display

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A Style is the parameter of a terminal's "select graphic rendition" sequence.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Blue   Style = "34"
	Cyan   Style = "36"
)

// A Span is text of one style on one line. However it is made, it holds nothing
// that a terminal would obey.
type Span struct {
	text  string
	style Style
}

// Text makes a span, with control characters spelled out.
func (s Style) Text(text string) Span { return Span{escape(text), s} }

// Textf is [Style.Text] with a format.
func (s Style) Textf(format string, args ...any) Span { return s.Text(fmt.Sprintf(format, args...)) }

// Text makes a plain span.
func Text(text string) Span { return Plain.Text(text) }

// Textf makes a plain span from a format.
func Textf(format string, args ...any) Span { return Plain.Textf(format, args...) }

// Width is the number of columns that the span takes.
func (s Span) Width() int { return uniseg.StringWidth(s.text) }

// Clip shortens the span to width columns, and marks the cut. Its time does not
// depend on the length of what is cut.
func (s Span) Clip(width int) Span {
	rest, state, used, keep := s.text, -1, 0, 0
	for len(s.text) > width && rest != "" {
		if used < width {
			keep = len(s.text) - len(rest)
		}
		var columns int
		_, rest, columns, state = uniseg.FirstGraphemeClusterInString(rest, state)
		used += columns
		if used > width {
			return Span{s.text[:keep] + "…", s.style}
		}
	}
	return s
}

// Pad adds spaces on the right, up to width columns.
func (s Span) Pad(width int) Span { return Span{s.text + s.filler(width), s.style} }

// PadLeft adds spaces on the left, up to width columns.
func (s Span) PadLeft(width int) Span { return Span{s.filler(width) + s.text, s.style} }

func (s Span) filler(width int) string { return strings.Repeat(" ", max(width-s.Width(), 0)) }

// Lines splits text, leaving out blank lines at its end.
func Lines(text string) []string { return strings.Split(strings.TrimRight(text, " \t\n"), "\n") }

func isControl(r rune) bool {
	return unicode.IsControl(r) || r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// escape spells control characters as JSON does, so that JSON keeps its meaning.
func escape(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isControl) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == '\t':
			out.WriteString("    ")
		case isControl(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		default:
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}
