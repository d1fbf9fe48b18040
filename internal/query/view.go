// Package query answers the calls that only read. Each copies what it needs of the live
// state, lets the writer go on, and only then reads the file.
package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
)

// A Source lends views of a queue.
type Source interface {
	// View calls f with a view that is valid until f returns.
	View(f func(*View) error) error
	// Advance tells the index the time, and returns it.
	Advance() time.Time
	Now() time.Time
	// WaitUntil calls look until it is satisfied or the wait is over. In between, it sleeps
	// until the job with the given id finishes, or until [AnyCommit].
	WaitUntil(ctx context.Context, id int64, wait eventlog.Seconds, look func() (bool, error)) error
}

// AnyCommit is waited for, in place of a job's id, by those who follow the log.
const AnyCommit = 0

// A View is the live state and the file as one commit left them. The writer waits until it is unlocked.
type View struct {
	archive.Reader
	Head    int64 // the Seq of the last event
	Horizon int64 // from this Seq on, no event is missing

	// These are nil once the view is unlocked. Workers is also nil if the queue has no owner.
	Live    *checkpoint.Live
	Workers WorkerRegistry
	Lock    sync.Locker

	chain []eventlog.Event
}

// Unlock lets the writer go on. The reader stays valid.
func (v *View) Unlock() {
	if v.Lock != nil {
		v.Lock.Unlock()
		v.Live, v.Workers, v.Lock = nil, nil, nil
	}
}

// Reads returns a source of readers that hold no lock. The file can be replaced between two of them.
func Reads(s Source) archive.Source {
	return func(f func(archive.Reader) error) error {
		return s.View(func(v *View) error {
			v.Unlock()
			return f(v.Reader)
		})
	}
}

// Head returns the Seq of the last event.
func Head(s Source) (head int64, err error) {
	err = s.View(func(v *View) error {
		head = v.Head
		return nil
	})
	return head, err
}

// rows unlocks the view, and returns the rows of the given jobs. That of a job which does not exist is zero.
func (v *View) rows(ids ...int64) ([]index.Row, error) {
	rows := make([]index.Row, len(ids))
	for i, id := range ids {
		if job, found := v.Live.Jobs.Get(id); found {
			rows[i] = job.Row
		}
	}
	v.Unlock()
	for i, id := range ids {
		if rows[i].ID != 0 {
			continue
		}
		row, err := checkpoint.StoredRow(id, v.Reader)
		if err != nil && !errors.Is(err, errs.ErrNotFound) {
			return nil, err
		}
		rows[i] = row
	}
	return rows, nil
}

// history unlocks the view, and returns a job's events up to the one numbered seq. They are valid until the next call.
func (v *View) history(id, seq int64) ([]eventlog.Event, error) {
	rows, err := v.rows(id)
	if err != nil {
		return nil, err
	}
	switch row := &rows[0]; {
	case row.ID == 0:
		return nil, errs.NotFound(id)
	case row.First > seq:
		return nil, errs.Refuse(errs.ErrNotFound, "job %d not found at that point: it was enqueued later, by event %d", id, row.First)
	default:
		return v.eventsUpTo(row, seq)
	}
}

// eventsUpTo returns those of a job's events that are numbered seq or lower.
// They are valid until the next call.
func (v *View) eventsUpTo(row *index.Row, seq int64) (_ []eventlog.Event, err error) {
	v.chain, err = v.Chain(row.Last, v.chain)
	if err != nil {
		return nil, fmt.Errorf("job %d: %w", row.ID, err)
	}
	if v.chain[0].Job != row.ID {
		return nil, fmt.Errorf("%w: the row of job %d leads to job %d", errs.ErrDerived, row.ID, v.chain[0].Job)
	}
	return slices.DeleteFunc(v.chain, func(e eventlog.Event) bool { return e.Seq > seq }), nil
}
