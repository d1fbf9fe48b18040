package projection

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rewindq/rewindq/eventlog"
)

// An ErrorGroup is the failed attempts of one task whose errors differ only in ids and numbers.
type ErrorGroup struct {
	Task    string         `json:"task"`
	Cause   eventlog.Cause `json:"cause"`
	Message string         `json:"message"` // with ids and numbers masked
	Count   int64          `json:"count"`   // failed attempts
	Dead    int64          `json:"dead"`    // those of them that were their job's last

	First    time.Time `json:"first"`
	Last     time.Time `json:"last"`
	FirstSeq int64     `json:"first_seq"`

	SampleJob   int64  `json:"sample_job"`   // the latest to die so or, if none has, to fail so
	SampleError string `json:"sample_error"` // its error, not masked, and shortened
}

// Past maxErrorGroups, further messages of a task and cause share one group.
const (
	maxErrorGroups = 10_000
	otherMessages  = "(other messages)"
	gistBytes      = 400
)

type errorKey struct {
	task, message string
	cause         eventlog.Cause
}

// ErrorGroups collects failures in bounded memory. Its zero value is ready.
type ErrorGroups struct {
	groups map[errorKey]*ErrorGroup
}

// Add counts a failed event of a task. Fatal says that it made its job dead.
func (g *ErrorGroups) Add(task string, failed *eventlog.Event, fatal bool) {
	if g.groups == nil {
		g.groups = map[errorKey]*ErrorGroup{}
	}
	text := gist(failed)
	key := errorKey{task, shorten(mask(shorten(text, 4*gistBytes)), gistBytes), failed.Cause}
	if g.groups[key] == nil && len(g.groups) >= maxErrorGroups {
		key.message = otherMessages
	}
	group := g.groups[key]
	if group == nil {
		group = &ErrorGroup{Task: task, Cause: key.cause, Message: key.message, First: failed.Time, FirstSeq: failed.Seq}
		g.groups[key] = group
	}
	group.Count, group.Last = group.Count+1, failed.Time
	if fatal {
		group.Dead++
	}
	if fatal || group.Dead == 0 {
		group.SampleJob, group.SampleError = failed.Job, shorten(text, gistBytes)
	}
}

// Sorted returns the groups, largest first.
func (g *ErrorGroups) Sorted() []ErrorGroup {
	sorted := make([]ErrorGroup, 0, len(g.groups))
	for _, group := range g.groups {
		sorted = append(sorted, *group)
	}
	slices.SortFunc(sorted, func(a, b ErrorGroup) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.FirstSeq, b.FirstSeq))
	})
	return sorted
}

// gist is the part of an error that says what went wrong: its first line and,
// unless a Go stack follows, its last, where commands and tracebacks put the cause.
func gist(failed *eventlog.Event) string {
	text, rest, _ := strings.Cut(strings.TrimSpace(failed.Error), "\n")
	last := strings.TrimSpace(rest[strings.LastIndexByte(rest, '\n')+1:])
	if failed.Cause != eventlog.CausePanic && !strings.HasSuffix(text, last) {
		text += " … " + last
	}
	return text
}

// shorten does not say how much it cuts, which would differ between errors of one group.
func shorten(text string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	return text[:boundary(text, limit-len(mark))] + mark
}

const masked = "<n>"

var (
	uuids     = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	addresses = regexp.MustCompile(`[\w.+-]+@[\w-]+(\.[\w-]+)+`)
)

// mask replaces UUIDs, mail addresses and each word that holds a digit. Such
// words that are joined, as in 10.0.0.1:80 or 1.5s, count as one.
func mask(text string) string {
	if strings.Count(text, "-") >= 4 {
		text = uuids.ReplaceAllLiteralString(text, "0")
	}
	if strings.Contains(text, "@") {
		text = addresses.ReplaceAllLiteralString(text, "<address>")
	}
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	out := make([]byte, 0, len(text))
	for afterMask := false; text != ""; {
		gap := text[:len(text)-len(strings.TrimLeftFunc(text, func(r rune) bool { return !inWord(r) }))]
		rest := strings.TrimLeftFunc(text[len(gap):], inWord)
		word := text[len(gap) : len(text)-len(rest)]
		varies := strings.ContainsAny(word, "0123456789")
		switch {
		case !varies:
			out = append(append(out, gap...), word...)
		case !afterMask || len(gap) != 1 || !strings.ContainsAny(gap, ".,:-"):
			out = append(append(out, gap...), masked...)
		}
		text, afterMask = rest, varies
	}
	return string(out)
}
