package projection

import (
	"cmp"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// An ErrorGroup is the failed attempts of one task whose errors differ only in ids and numbers.
// A status, an exit status or the code of an error is not such a number: it makes a group of its own.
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
	masked []byte // reused by each Add
}

// Add counts a failed event of a task. Fatal says that it made its job dead.
func (g *ErrorGroups) Add(task string, failed *eventlog.Event, fatal bool) {
	if g.groups == nil {
		g.groups = map[errorKey]*ErrorGroup{}
	}
	text := gist(failed)
	g.masked = appendMasked(g.masked[:0], shorten(text, 4*gistBytes))
	group := g.groups[errorKey{task, string(g.masked), failed.Cause}] // This form of a lookup copies nothing.
	if group == nil {
		group = g.groupFor(task, shorten(string(g.masked), gistBytes), failed)
	}
	group.Count, group.Last = group.Count+1, failed.Time
	if fatal {
		group.Dead++
	}
	if fatal || group.Dead == 0 {
		group.SampleJob, group.SampleError = failed.Job, shorten(text, gistBytes)
	}
}

// groupFor finds a message's group, or starts one with the failed event.
func (g *ErrorGroups) groupFor(task, message string, failed *eventlog.Event) *ErrorGroup {
	key := errorKey{task, message, failed.Cause}
	if g.groups[key] == nil && len(g.groups) >= maxErrorGroups {
		key.message = otherMessages
	}
	if g.groups[key] == nil {
		g.groups[key] = &ErrorGroup{Task: task, Cause: key.cause, Message: key.message, First: failed.Time, FirstSeq: failed.Seq}
	}
	return g.groups[key]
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

// shorten does not say how much it cuts, which would differ between errors of one group.
func shorten(text string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	return text[:boundary(text, limit-len(mark))] + mark
}
