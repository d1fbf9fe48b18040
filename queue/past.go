package queue

import (
	"context"
	"iter"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
)

// AtTime is the point just after all that had happened by t.
func AtTime(t time.Time) Point { return Point{Time: t} }

// AtSeq is the point just after the event numbered seq.
func AtSeq(seq int64) Point { return Point{Seq: seq} }

// Past is the queue as it was at a point.
type Past struct {
	q     *Queue
	point *Point // nil is the present
}

// At gives the answers that the queue gave at a point. A point inside a command,
// such as between a failure and its retry, is rounded down to before the command.
func (q *Queue) At(point Point) Past { return Past{q, &point} }

// Get is [Queue.Get] at the point. A job enqueued later is not found.
func (p Past) Get(ctx context.Context, id int64) (Job, error) {
	call := &backend.Get{ID: id, At: p.point}
	return answer(ctx, p.q, call, &call.Reply)
}

// Stats is [Queue.Stats] at the point. It takes time in proportion to the jobs
// that were unfinished then.
func (p Past) Stats(ctx context.Context) (Stats, error) {
	call := &backend.Stats{At: p.point}
	return answer(ctx, p.q, call, &call.Reply)
}

// List is [Queue.List] at the point.
func (p Past) List(ctx context.Context, filter Filter) iter.Seq2[Job, error] {
	return func(yield func(Job, error) bool) {
		for call := (&backend.List{Filter: filter, At: p.point}); ; {
			page, err := answer(ctx, p.q, call, &call.Reply)
			if err != nil {
				yield(Job{}, err)
				return
			}
			for _, job := range page.Jobs {
				if !yield(job, nil) {
					return
				}
			}
			call = &backend.List{Filter: call.Filter, At: page.At}
			call.Reply.Jobs = page.Jobs[:0]
			call.From = page.Next
			if filter.Limit > 0 {
				call.Limit -= len(page.Jobs)
			}
			if page.Next == 0 || filter.Limit > 0 && call.Limit <= 0 {
				return
			}
		}
	}
}
