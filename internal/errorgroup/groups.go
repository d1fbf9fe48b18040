// Package errorgroup sorts failures into groups, by their messages with the varying parts masked.
package errorgroup

import (
	"cmp"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/projection"
)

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

// Groups collects failures in bounded memory. Its zero value is ready.
type Groups struct {
	groups map[errorKey]*projection.ErrorGroup
	masked []byte // reused by each Add
}

// Add counts a failed event of a task. Fatal says that it made its job dead.
func (g *Groups) Add(task string, failed *eventlog.Event, fatal bool) {
	if g.groups == nil {
		g.groups = map[errorKey]*projection.ErrorGroup{}
	}
	text := causeText(failed)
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
func (g *Groups) groupFor(task, message string, failed *eventlog.Event) *projection.ErrorGroup {
	key := errorKey{task, message, failed.Cause}
	if g.groups[key] == nil && len(g.groups) >= maxErrorGroups {
		key.message = otherMessages
	}
	if g.groups[key] == nil {
		g.groups[key] = &projection.ErrorGroup{Task: task, Cause: key.cause, Message: key.message, First: failed.Time, FirstSeq: failed.Seq}
	}
	return g.groups[key]
}

// Sorted returns the groups, largest first.
func (g *Groups) Sorted() []projection.ErrorGroup {
	sorted := make([]projection.ErrorGroup, 0, len(g.groups))
	for _, group := range g.groups {
		sorted = append(sorted, *group)
	}
	slices.SortFunc(sorted, func(a, b projection.ErrorGroup) int {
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
	return text[:limits.Boundary(text, limit-len(mark))] + mark
}
