package queue

import (
	"context"
	"iter"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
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
func (q *Queue) History(ctx context.Context, id int64) ([]Change, error) {
	call := &backend.History{ID: id}
	if err := q.do(ctx, call); err != nil {
		return nil, err
	}
	return projection.History(call.Reply.Events)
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
