// Package query answers the calls that only read. Each copies what it needs of the live
// state, lets the writer go on, and only then reads the file.
package query

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// A Source lends views of a queue.
type Source interface {
	// View calls f with a view that is valid until f returns.
	View(f func(*View) error) error
	// Advance tells the index the time, and returns it.
	Advance() time.Time
	Now() time.Time
	// NotePage is told of each page that a reader of all kept events has been given.
	NotePage(from int64, page *backend.EventPage)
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

	finished checkpoint.FinishedRows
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
		row, err := v.finished.Row(id, v.Reader)
		if err != nil && !errors.Is(err, errs.ErrNotFound) {
			return nil, err
		}
		rows[i] = row
	}
	return rows, nil
}

// row unlocks the view, and returns a job's row as of the event numbered seq.
func (v *View) row(id, seq int64) (index.Row, error) {
	rows, err := v.rows(id)
	switch {
	case err != nil:
		return index.Row{}, err
	case rows[0].ID == 0:
		return index.Row{}, errs.NotFound(id)
	case rows[0].First > seq:
		return index.Row{}, errs.Refuse(errs.ErrNotFound, "job %d not found at that point: it was enqueued later, by event %d", id, rows[0].First)
	}
	return v.rowAt(&rows[0], seq)
}

// rowAt takes a later row of the job. It returns the zero row if the job did not exist yet.
func (v *View) rowAt(row *index.Row, seq int64) (index.Row, error) {
	switch {
	case row.Last <= seq:
		return *row, nil
	case row.First > seq:
		return index.Row{}, nil
	}
	then, err := checkpoint.Replay(row.Last, seq, v.Reader)
	return then, ofJob(row.ID, err)
}

func (v *View) job(row *index.Row) (projection.Job, error) {
	job, err := row.Job(v.Event)
	return job, ofJob(row.ID, err)
}

func ofJob(id int64, err error) error {
	if err != nil {
		return fmt.Errorf("job %d: %w", id, err)
	}
	return nil
}

// history yields a job's events after the one numbered seq. It reuses the event that it yields, and an error is the last thing that it yields.
func (v *View) history(row *index.Row, seq int64) iter.Seq2[*eventlog.Event, error] {
	return func(yield func(*eventlog.Event, error) bool) {
		for seq < row.Last {
			seqs, err := checkpoint.EventsAfter(row, seq, v.Reader)
			if err != nil {
				yield(nil, ofJob(row.ID, err))
				return
			}
			for event, err := range v.Each(seqs) {
				if err == nil && event.Job != row.ID {
					err = fmt.Errorf("%w: its row leads to job %d", errs.ErrDerived, event.Job)
				}
				if !yield(event, ofJob(row.ID, err)) || err != nil {
					return
				}
			}
			seq = seqs[len(seqs)-1]
		}
	}
}
