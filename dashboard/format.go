package dashboard

import (
	"bytes"
	"encoding/json"
	"html/template"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rewindq/rewindq/internal/words"
)

const (
	day        = 24 * time.Hour
	valueBytes = 16 << 10 // the most of a payload or result that a page shows
)

var formats = template.FuncMap{
	"bytes":        words.Bytes[int64],
	"clip":         clip,
	"comma":        words.Number[int64],
	"count":        words.Number[int],
	"duration":     words.Duration,
	"headline":     func(text string) string { return clip(200, words.FirstLine(text)) },
	"due":          words.Due,
	"note":         words.Note,
	"options":      words.Options,
	"policy":       words.Policy,
	"reason":       words.Reason,
	"join":         strings.Join,
	"limit":        words.Limit,
	"moment":       func(t time.Time) string { return t.UTC().Format(time.DateTime) },
	"plural":       words.Count[int64],
	"pretty":       pretty,
	"relative":     words.Relative,
	"size":         func(value json.RawMessage) string { return words.Bytes(len(value)) },
	"split":        strings.Split,
	"odd":          func(n int) bool { return n%2 == 1 },
	"stackHeading": func() string { return words.StackHeading },
	"stamp":        stamp,
	"windows":      func() []window { return windows },
}

// stamp writes t exactly, for an address.
func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

// clip cuts text to at most limit bytes, and marks the cut.
func clip(limit int, text string) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return text[:limit] + "…"
}

// pretty indents the start of a JSON value. Indenting can multiply the size of
// a deep value by its depth, so a large one is left as it is.
func pretty(value json.RawMessage) string {
	var indented bytes.Buffer
	if len(value) > valueBytes || json.Indent(&indented, value, "", "  ") != nil || indented.Len() > 4*valueBytes {
		return clip(valueBytes, string(value))
	}
	return indented.String()
}
