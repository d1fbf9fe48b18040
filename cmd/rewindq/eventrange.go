package main

import (
	"context"
	"errors"
	"iter"
	"time"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/queue"
)

// An eventRange is the part of the log that the flags of events select.
type eventRange struct {
	from        *int64
	since       time.Time
	tail, limit int
	job         int64
	options     []queue.EventOption
}

// start finds the first event to print. skipped is set if pruning decided that.
func (r *eventRange) start(ctx context.Context, q *queue.Queue) (from int64, skipped bool, err error) {
	stats, err := q.Stats(ctx)
	if err != nil {
		return 0, false, err
	}
	if r.from != nil {
		from = *r.from
	} else if !r.since.IsZero() {
		before, err := q.At(queue.AtTime(r.since.Add(-time.Nanosecond))).Stats(ctx)
		if err == nil {
			from = before.Seq + 1
		} else if !errors.Is(err, queue.ErrPruned) {
			return 0, false, err
		}
	}
	// The history of a job that is kept has no gaps.
	if r.from == nil && r.job == 0 && from < stats.Horizon {
		from, skipped = stats.Horizon, true
	}
	if r.tail == 0 {
		return from, skipped, nil
	}
	start, err := r.startOfTail(ctx, q, from, stats.Seq)
	return start, skipped && start == from, err
}

// startOfTail searches ever longer stretches before head, since the log reads only forwards.
func (r *eventRange) startOfTail(ctx context.Context, q *queue.Queue, floor, head int64) (int64, error) {
	for stretch := int64(r.tail); ; stretch *= 8 {
		from := max(floor, head-stretch+1)
		var last []int64
		for event, err := range q.Events(ctx, from, r.options...) {
			if err != nil {
				return 0, err
			}
			last = append(last[max(len(last)-r.tail+1, 0):], event.Seq)
		}
		if len(last) == r.tail {
			return last[0], nil
		}
		if from == floor {
			return floor, nil
		}
	}
}

// read yields the events of the range, and says so if pruning has cut it short.
func (r *eventRange) read(ctx context.Context, a *app, q *queue.Queue, more ...queue.EventOption) iter.Seq2[queue.Event, error] {
	return func(yield func(queue.Event, error) bool) {
		searching := display.StartProgress("Searching")
		from, skipped, err := r.start(ctx, q)
		searching.Stop()
		if err != nil {
			yield(queue.Event{}, err)
			return
		}
		if skipped {
			a.say(display.Dim.Textf("Starting at event %d: pruning has left gaps before it.", from))
		}
		count := 0
		for event, err := range q.Events(ctx, from, append(more, r.options...)...) {
			count++
			if !yield(event, err) || count == r.limit {
				return
			}
		}
	}
}
