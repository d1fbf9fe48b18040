package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// One read of the file covers at most this much of the log.
const (
	scanEvents = 32 << 10
	scanBytes  = 32 << 20
)

// A source lends a reader for one page.
type source func(func(*eventlog.Reader) error) error

// scan visits the events numbered first to last a page at a time, so that no read
// lasts long, and calls between, if not nil, after each page.
func scan(ctx context.Context, read source, first, last int64, visit func(*eventlog.Event, *eventlog.Reader) error, between func() error) error {
	for more := true; more && first <= last; {
		more = false
		err := read(func(r *eventlog.Reader) error {
			seen := 0
			for event, err := range r.Events(first) {
				if err != nil || event.Seq > last {
					return err
				}
				first, seen = event.Seq+1, seen+1
				if err := visit(event, r); err != nil {
					return err
				}
				more = seen == scanEvents || r.BytesRead() > scanBytes
				if more {
					break
				}
			}
			return nil
		})
		err = cmp.Or(err, ctx.Err())
		if err == nil && between != nil {
			err = between()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// reached fails if a replay ran out of events before the one numbered seq.
func reached(replayed *projection.Live, seq int64) error {
	if replayed.Seq() != seq {
		return fmt.Errorf("%w: the log ends at event %d and should reach %d", eventlog.ErrDamaged, replayed.Seq(), seq)
	}
	return nil
}

// read is the source of a running engine, whose file can be replaced between pages.
func (e *Engine) read(f func(*eventlog.Reader) error) error {
	return e.view(func(v *view) error {
		v.leaveMemory()
		return f(v.Reader)
	})
}

func (e *Engine) scan(ctx context.Context, first, last int64, visit func(*eventlog.Event) error, between func() error) error {
	return scan(ctx, e.read, first, last, func(event *eventlog.Event, _ *eventlog.Reader) error { return visit(event) }, between)
}
