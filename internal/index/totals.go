package index

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
)

// namedTotals bounds the pairs of a queue and a task that are counted apart.
const namedTotals = 1000

// totals counts failures and finished jobs over the log's whole life. A pruned event
// repeats all counters, so a replay without its jobs agrees.
type totals struct {
	failures map[eventlog.Cause]int64
	tasks    map[taskInQueue]*eventlog.TaskTotals
}

type taskInQueue struct{ task, queue string }

func newTotals() totals {
	return totals{failures: map[eventlog.Cause]int64{}, tasks: map[taskInQueue]*eventlog.TaskTotals{}}
}

// of starts the counters of a job's task and queue if there are none.
func (t *totals) of(job *Row, seq int64) *eventlog.TaskTotals {
	names := taskInQueue{job.Task(), job.Queue()}
	if counters := t.tasks[names]; counters != nil {
		return counters
	}
	if len(t.tasks) >= namedTotals {
		names = taskInQueue{}
	}
	if t.tasks[names] == nil {
		t.tasks[names] = &eventlog.TaskTotals{Queue: names.queue, Task: names.task, FirstSeq: seq}
	}
	return t.tasks[names]
}

func (t *totals) count(job *Row, e *eventlog.Event) {
	switch e.Kind {
	case eventlog.Enqueued:
		t.of(job, e.Seq)
	case eventlog.Failed:
		t.failures[e.Cause]++
	case eventlog.Succeeded:
		t.of(job, e.Seq).Succeeded++
	case eventlog.Dead:
		t.of(job, e.Seq).Dead++
	case eventlog.Cancelled:
		t.of(job, e.Seq).Cancelled++
	}
}

// set replaces all counters, unless stored is nil.
func (t *totals) set(stored *eventlog.Totals) {
	if stored == nil {
		return
	}
	*t = newTotals()
	maps.Copy(t.failures, stored.Failures)
	for _, counters := range stored.Tasks {
		t.tasks[taskInQueue{counters.Task, counters.Queue}] = &counters
	}
}

// Totals returns a copy of all counters.
func (x *Index) Totals() *eventlog.Totals {
	stored := &eventlog.Totals{Failures: maps.Clone(x.totals.failures), Tasks: []eventlog.TaskTotals{}}
	for _, counters := range x.totals.tasks {
		stored.Tasks = append(stored.Tasks, *counters)
	}
	slices.SortFunc(stored.Tasks, func(a, b eventlog.TaskTotals) int { return cmp.Compare(a.FirstSeq, b.FirstSeq) })
	return stored
}
