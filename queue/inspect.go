package queue

import (
	"context"
	"iter"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
)

// Get returns a snapshot of a job, or [ErrNotFound].
func (q *Queue) Get(ctx context.Context, id int64) (Job, error) { return Past{q: q}.Get(ctx, id) }

// List yields the jobs that match filter in id order, in bounded memory. It reads
// a page at a time and holds nothing in between, so the loop's body may be slow
// or change the queue. An error is the last thing that it yields.
func (q *Queue) List(ctx context.Context, filter Filter) iter.Seq2[Job, error] {
	return Past{q: q}.List(ctx, filter)
}

// Stats counts the jobs exactly, in a time that does not depend on their number.
func (q *Queue) Stats(ctx context.Context) (Stats, error) { return Past{q: q}.Stats(ctx) }

// History returns each event of a job, oldest first, with the job as that event left it.
// To go through a long history in bounded memory, use [Queue.Events] with [OfJob].
func (q *Queue) History(ctx context.Context, id int64) ([]Change, error) {
	if id == 0 { // It would select all events.
		return nil, errs.NotFound(id)
	}
	var job Job
	var changes []Change
	for event, err := range q.Events(ctx, 0, OfJob(id)) {
		if err == nil {
			err = job.Apply(&event)
		}
		if err != nil {
			return nil, err
		}
		changes = append(changes, Change{Event: event, Job: job})
	}
	return changes, nil
}

// Wait returns a job once it has succeeded, is dead or was cancelled. All three
// return a nil error: look at the job's State.
func (q *Queue) Wait(ctx context.Context, id int64) (Job, error) {
	for {
		call := &backend.Get{ID: id, Waits: backend.Waits{Wait: backend.Forever}}
		if job, err := answer(ctx, q, call, &call.Reply); err != nil || job.State.Finished() {
			return job, err
		}
	}
}

// Explain says why a job is in its state, and what would move it.
func (q *Queue) Explain(ctx context.Context, id int64) (Explanation, error) {
	call := &backend.Explain{ID: id}
	return answer(ctx, q, call, &call.Reply)
}

// An ErrorFilter selects failed attempts. The zero ErrorFilter selects all.
type ErrorFilter struct {
	State State // that their jobs are in now
	Task  string
	Queue string
	Since time.Time // that failed then or later
}

// Errors groups failed attempts by task, cause and message, largest group first.
// It reads the log from filter.Since on, in bounded memory.
func (q *Queue) Errors(ctx context.Context, filter ErrorFilter) ([]ErrorGroup, error) {
	call := &backend.Errors{State: filter.State, Task: filter.Task, Queue: filter.Queue, Since: filter.Since}
	return answer(ctx, q, call, &call.Reply.Groups)
}

// Activity counts what happened in each of n steps of whole seconds, the first of
// which begins in the second of from. It reads few events or none, so it suits a
// chart. After a prune, it counts from the horizon on.
func (q *Queue) Activity(ctx context.Context, from time.Time, step time.Duration, n int) ([]Activity, error) {
	call := &backend.Activity{From: from, Step: Seconds(step), Steps: n}
	return answer(ctx, q, call, &call.Reply.Steps)
}

// Measurements returns wait, run and commit times, which start again from zero when
// another process takes the file over. Its counts of failures and finished jobs never fall.
func (q *Queue) Measurements(ctx context.Context) (Measurements, error) {
	call := &backend.Measure{}
	return answer(ctx, q, call, &call.Reply)
}
