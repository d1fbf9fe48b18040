package dashboard

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html/template"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/rewindq/rewindq/queue"
)

const (
	day        = 24 * time.Hour
	valueBytes = 16 << 10 // the most of a payload or result that a page shows
)

var formats = template.FuncMap{
	"bytes":    func(n int64) string { return humanize.IBytes(uint64(n)) },
	"clip":     clip,
	"comma":    humanize.Comma,
	"count":    func(n int) string { return humanize.Comma(int64(n)) },
	"duration": duration,
	"headline": headline,
	"join":     strings.Join,
	"limit":    describeLimit,
	"moment":   func(t time.Time) string { return t.UTC().Format(time.DateTime) },
	"plural":   plural,
	"pretty":   pretty,
	"relative": relative,
	"size":     func(value json.RawMessage) string { return humanize.IBytes(uint64(len(value))) },
	"split":    strings.Split,
	"odd":      func(n int) bool { return n%2 == 1 },
	"stamp":    stamp,
	"windows":  func() []window { return windows },
}

// stamp writes t exactly, for an address.
func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }

func duration(d time.Duration) string {
	d = max(d, 0)
	switch { // A clock can be set back.
	case d == 0:
		return "0s"
	case d < time.Millisecond:
		return "<1ms"
	case d < time.Second:
		return d.Truncate(time.Millisecond).String()
	case d < 10*time.Second:
		return d.Truncate(time.Second / 10).String()
	case d < time.Minute:
		return d.Truncate(time.Second).String()
	case d < time.Hour:
		return twoUnits(d/time.Minute, "m", d%time.Minute/time.Second, "s")
	case d < day:
		return twoUnits(d/time.Hour, "h", d%time.Hour/time.Minute, "m")
	}
	return twoUnits(d/day, "d", d%day/time.Hour, "h")
}

func twoUnits(large time.Duration, largeName string, small time.Duration, smallName string) string {
	if small == 0 {
		return fmt.Sprintf("%d%s", large, largeName)
	}
	return fmt.Sprintf("%d%s %d%s", large, largeName, small, smallName)
}

func relative(t, now time.Time) string {
	switch d := t.Sub(now).Truncate(time.Second); {
	case d > 0:
		return "in " + duration(d)
	case d < 0:
		return duration(d.Abs()) + " ago"
	}
	return "just now"
}

func plural(n int64, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return humanize.Comma(n) + " " + thing
}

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

func headline(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return clip(200, line)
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

func describeLimit(limit queue.StoredLimit) string {
	var parts []string
	if limit.Concurrency > 0 {
		parts = append(parts, strconv.Itoa(limit.Concurrency)+" at once")
	}
	if limit.Rate > 0 {
		parts = append(parts, strconv.Itoa(limit.Rate)+" per "+duration(limit.Per.Duration()))
	}
	return strings.Join(parts, ", ")
}
