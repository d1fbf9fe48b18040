package index

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
)

// totals counts failures and finished jobs over the log's whole life. A pruned event
// repeats the counters that its jobs added to, so a replay without those jobs agrees.
type totals struct {
	failures map[eventlog.Cause]int64
	tasks    map[string]map[string]*eventlog.TaskTotals // by task, then queue
	series   int
}

func newTotals() totals {
	return totals{failures: map[eventlog.Cause]int64{}, tasks: map[string]map[string]*eventlog.TaskTotals{}}
}

// of starts the counters of a job's task and queue if there are none.
func (t *totals) of(task, queue string, seq int64) *eventlog.TaskTotals {
	queues := t.tasks[task]
	if queues == nil {
		queues = map[string]*eventlog.TaskTotals{}
		t.tasks[task] = queues
	}
	counters := queues[queue]
	if counters == nil {
		counters = &eventlog.TaskTotals{Queue: queue, Task: task, FirstSeq: seq}
		queues[queue] = counters
		t.series++
	}
	return counters
}

func (t *totals) count(job *Row, e *eventlog.Event) {
	switch e.Kind {
	case eventlog.Enqueued:
		t.of(job.Task(), job.Queue(), e.Seq)
	case eventlog.Failed:
		t.failures[e.Cause]++
	case eventlog.Succeeded:
		t.of(job.Task(), job.Queue(), e.Seq).Succeeded++
	case eventlog.Dead:
		t.of(job.Task(), job.Queue(), e.Seq).Dead++
	case eventlog.Cancelled:
		t.of(job.Task(), job.Queue(), e.Seq).Cancelled++
	}
}

// set replaces the counters that stored names. It accepts nil.
func (t *totals) set(stored *eventlog.Totals) {
	if stored == nil {
		return
	}
	maps.Copy(t.failures, stored.Failures)
	for _, counters := range stored.Tasks {
		*t.of(counters.Task, counters.Queue, counters.FirstSeq) = counters
	}
}

// copyOf returns the failures, and the given counters of tasks.
func (t *totals) copyOf(tasks iter.Seq[*eventlog.TaskTotals]) *eventlog.Totals {
	stored := &eventlog.Totals{Failures: maps.Clone(t.failures), Tasks: []eventlog.TaskTotals{}}
	for counters := range tasks {
		stored.Tasks = append(stored.Tasks, *counters)
	}
	slices.SortFunc(stored.Tasks, func(a, b eventlog.TaskTotals) int { return cmp.Compare(a.FirstSeq, b.FirstSeq) })
	return stored
}

func (t *totals) all(yield func(*eventlog.TaskTotals) bool) {
	for _, queues := range t.tasks {
		for _, counters := range queues {
			if !yield(counters) {
				return
			}
		}
	}
}

// Totals returns a copy of all counters.
func (x *Index) Totals() *eventlog.Totals { return x.totals.copyOf(x.totals.all) }

// TotalsOf returns a copy of the counters that some jobs have added to.
func (x *Index) TotalsOf(jobs []*Row) *eventlog.Totals {
	counters := map[*eventlog.TaskTotals]bool{}
	for _, job := range jobs {
		counters[x.totals.of(job.Task(), job.Queue(), job.First)] = true
	}
	return x.totals.copyOf(maps.Keys(counters))
}

// MayHaveFailedUnknown reports whether some job of a task can have failed for want of a handler.
func (x *Index) MayHaveFailedUnknown(task string) bool {
	return x.totals.failures[eventlog.CauseUnknownTask] > 0 && x.totals.tasks[task] != nil
}
