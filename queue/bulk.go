package queue

import (
	"cmp"
	"context"
	"iter"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
)

// A BulkOption changes what [Queue.RetryAll] or [Queue.CancelAll] does.
type BulkOption func(*bulk)

// DryRun only counts the jobs that match. It foresees neither conflicts nor cascades.
func DryRun() BulkOption { return func(b *bulk) { b.dryRun = true } }

// Spread makes retried jobs due evenly over the next d, in id order, and not all at once.
func Spread(d time.Duration) BulkOption { return func(b *bulk) { b.spread = d } }

type bulk struct {
	q      *Queue
	filter Filter
	cancel bool
	dryRun bool
	spread time.Duration
}

// RetryAll is [Queue.Retry] for the jobs that match filter; if that names no state,
// for the dead ones among them. A job whose unique key another job holds counts as
// a conflict, and the rest go through. With the state [Failed], it passes over jobs
// that were retried by hand and have not run since.
//
// It works in small commits and bounded memory, and leaves out jobs enqueued after
// it began. If it is interrupted it returns what it has done, and running it again does the rest.
func (q *Queue) RetryAll(ctx context.Context, filter Filter, options ...BulkOption) (BulkResult, error) {
	filter.State = cmp.Or(filter.State, Dead)
	return (&bulk{q: q, filter: filter}).run(ctx, options)
}

// CancelAll is [Queue.Cancel] for the unfinished jobs that match filter. It works as [Queue.RetryAll] does.
func (q *Queue) CancelAll(ctx context.Context, filter Filter, options ...BulkOption) (BulkResult, error) {
	return (&bulk{q: q, filter: filter, cancel: true}).run(ctx, options)
}

func (b *bulk) run(ctx context.Context, options []BulkOption) (result BulkResult, err error) {
	for _, option := range options {
		option(b)
	}
	if err := b.check(); err != nil {
		return result, err
	}
	var total int64
	if b.dryRun || b.spread > 0 {
		for _, err := range b.targets(ctx) {
			if err != nil {
				return result, err
			}
			total++
		}
	}
	if b.dryRun {
		return BulkResult{Jobs: total}, nil
	}
	var page []rules.Target
	var seen int64
	for id, err := range b.targets(ctx) {
		if err == nil && len(page) == backend.MaxBulkJobs {
			err, page = b.send(ctx, page, &result), nil
		}
		if err != nil {
			return result, err
		}
		place := seen
		if b.filter.Newest {
			place = max(total-1-seen, 0)
		}
		share := min(float64(place)/float64(max(total, 1)), 1)
		page, seen = append(page, rules.Target{ID: id, Delay: Seconds(share * float64(b.spread))}), seen+1
	}
	err = b.send(ctx, page, &result)
	return result, err
}

func (b *bulk) check() error {
	switch state := b.filter.State; {
	case b.spread < 0 || b.spread > limits.LongestPer || b.spread > 0 && b.cancel:
		return errs.Invalid("the spread is %s; only retries can have one, of up to a year", b.spread)
	case b.filter.Check() != nil:
		return b.filter.Check()
	case !b.cancel && !state.Retryable() && state != Failed:
		return errs.Invalid("%s jobs cannot be retried; only dead, cancelled and retrying ones can", state)
	case b.cancel && state.Finished():
		return errs.Invalid("%s jobs have finished, and cannot be cancelled", state)
	}
	return nil
}

// targets yields the ids to change, among the jobs that exist when it begins.
func (b *bulk) targets(ctx context.Context) iter.Seq2[int64, error] {
	return func(yield func(int64, error) bool) {
		var newest int64
		for job, err := range b.q.List(ctx, Filter{Newest: true, Limit: 1}) {
			newest = job.ID
			if err != nil {
				yield(0, err)
				return
			}
		}
		filter := b.filter
		filter.Unfinished = filter.Unfinished || b.cancel
		for job, err := range b.q.List(ctx, filter) {
			if job.ID > newest && !filter.Newest || !yield(job.ID, err) {
				return
			}
		}
	}
}

func (b *bulk) send(ctx context.Context, page []rules.Target, result *BulkResult) error {
	call := &backend.Bulk{Cancel: b.cancel, State: b.filter.State, Jobs: page}
	done, err := answer(ctx, b.q, call, &call.Reply)
	result.Add(done)
	return err
}
