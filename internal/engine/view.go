package engine

import (
	"fmt"
	"slices"
	"sync"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// A view is memory and file as one commit left them. While it holds memory the
// writer waits, so copy a page from there, leave it, and then read the file.
type view struct {
	*eventlog.Reader
	live    *projection.Live // nil after leaveMemory
	head    int64            // the Seq of the last event
	horizon int64            // from this Seq on, no event is missing
	unlock  func()
	chain   []eventlog.Event
}

func (e *Engine) view(f func(*view) error) error { return e.viewUnder(e.mu.RLocker(), f) }

func (e *Engine) viewUnder(lock sync.Locker, f func(*view) error) error {
	lock.Lock()
	v := view{live: e.live, unlock: lock.Unlock}
	defer v.leaveMemory()
	if e.down != nil {
		return e.down
	}
	v.head, v.horizon = e.live.Seq(), e.live.Horizon()
	return e.log.Load().Read(func(r *eventlog.Reader) error {
		v.Reader = r
		return f(&v)
	})
}

func (v *view) leaveMemory() {
	if v.unlock != nil {
		v.unlock()
		v.live, v.unlock = nil, nil
	}
}

// history returns a job's events. It needs memory.
func (v *view) history(id int64) ([]eventlog.Event, error) {
	row, err := v.live.Row(id, v)
	if err != nil {
		return nil, err
	}
	return v.Chain(row.Last, nil)
}

// eventsUpTo returns those of a job's events that are numbered seq or lower.
// They are valid until the next call.
func (v *view) eventsUpTo(row *projection.Row, seq int64) (_ []eventlog.Event, err error) {
	v.chain, err = v.Chain(row.Last, v.chain)
	if err != nil {
		return nil, fmt.Errorf("job %d: %w", row.ID, err)
	}
	if v.chain[0].Job != row.ID {
		return nil, fmt.Errorf("%w: the row of job %d leads to job %d", eventlog.ErrDerived, row.ID, v.chain[0].Job)
	}
	return slices.DeleteFunc(v.chain, func(e eventlog.Event) bool { return e.Seq > seq }), nil
}
