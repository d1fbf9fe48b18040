package main

import (
	"context"
	"iter"
	"time"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// A view is the queue as it is, or as it was.
type view interface {
	Get(ctx context.Context, id int64) (queue.Job, error)
	List(ctx context.Context, filter queue.Filter) iter.Seq2[queue.Job, error]
	Stats(ctx context.Context) (queue.Stats, error)
	Settings(ctx context.Context) (queue.Settings, error)
}

// A viewpoint is the value of --at.
type viewpoint struct {
	past  bool
	point queue.Point
}

func (a *app) atFlag(cmd *cobra.Command, at *viewpoint) {
	parsedFlag(cmd.Flags(), "at", "look at the past: `TIME|SEQ` is a time or an event's number", a.clock.Point,
		func(point queue.Point) { *at = viewpoint{true, point} })
}

// lookAt is look from a viewpoint. It says so when that is not the present.
func (a *app) lookAt(ctx context.Context, at viewpoint, use func(context.Context, view) error) error {
	return a.look(ctx, func(ctx context.Context, q *queue.Queue) error {
		if !at.past {
			return use(ctx, q)
		}
		if err := use(ctx, q.At(at.point)); err != nil {
			return err
		}
		a.remark("")
		switch moment, now := at.point.Time, time.Now(); {
		case moment.IsZero():
			a.remark("This is the queue as it was at event %d.", at.point.Seq)
		case moment.After(now):
			a.remark("This is the queue as it is now: %s is yet to come.", words.Moment(moment, now))
		default:
			a.remark("This is the queue as it was at %s.", words.Moment(moment, now))
		}
		return nil
	})
}

// when writes a time briefly. "5m ago" would mislead in a view of the past.
func (at viewpoint) when(t time.Time) string {
	if at.past {
		return words.Time(t)
	}
	return words.Relative(t, time.Now())
}
