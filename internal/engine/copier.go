package engine

import (
	"cmp"
	"errors"
	"sync"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
)

// A Copier builds a queue's file from its events alone. Backups, compaction and
// rebuilding are all such copies, so each also checks every event that it takes.
type Copier struct {
	log  *store.File
	live *checkpoint.Live
	// One batch is filled while the other is being committed.
	batch, other *store.Batch
	committed    func() error // waits for that commit
	unsaved      int          // bytes that were committed since the last checkpoint
}

// NewCopier starts a copy of the queue with the given id, in the empty file at path.
func NewCopier(path, id string) (*Copier, error) {
	if err := store.Initialize(path, id); err != nil {
		return nil, err
	}
	log, err := store.Open(path)
	if err != nil {
		return nil, err
	}
	return newCopier(log, checkpoint.New()), nil
}

func newCopier(log *store.File, live *checkpoint.Live) *Copier {
	return &Copier{log: log, live: live, batch: &store.Batch{}, other: &store.Batch{}, committed: func() error { return nil }}
}

// Add takes the next event that the queue keeps.
func (c *Copier) Add(e *eventlog.Event) error {
	if err := c.take(e); err != nil {
		return err
	}
	return c.flushIfDue()
}

func (c *Copier) take(e *eventlog.Event) (err error) {
	var forgot bool
	if e.Kind == eventlog.Pruned {
		forgot, err = c.forget(e)
		if err != nil {
			return err
		}
	}
	if c.live.NeedsReader(e) {
		err = c.read(func(r archive.Reader) error { return c.live.Apply(e, r) })
	} else {
		err = c.live.Apply(e, archive.Reader{})
	}
	if err != nil {
		return err
	}
	archive.Append(c.batch, e)
	if forgot {
		return c.flush() // The jobs go in the same commit as the event that says so.
	}
	return nil
}

func (c *Copier) flushIfDue() error {
	// As often as in a live queue, so that a look at the past finds a snapshot as near.
	if c.live.CheckpointDue(backend.CheckpointEvery) || c.unsaved+c.batch.Size() >= checkpointBytes {
		return c.flush()
	}
	return nil
}

// forget deletes what was copied of the jobs that an event prunes, and reports whether there was any.
func (c *Copier) forget(pruned *eventlog.Event) (bool, error) {
	var rows []index.Row
	err := c.read(func(r archive.Reader) error {
		for id := range pruned.Pruned.All() {
			if row, err := c.live.Row(id, r); err == nil {
				rows = append(rows, row)
			} else if !errors.Is(err, errs.ErrNotFound) {
				return err
			}
		}
		return nil
	})
	if err != nil || len(rows) == 0 {
		return false, err
	}
	if err := c.flush(); err != nil {
		return false, err
	}
	return true, c.read(func(r archive.Reader) error {
		for _, row := range rows {
			events, err := r.Chain(row.Last, nil)
			if err == nil {
				err = c.live.Forget(events, r, c.batch)
			}
			if err != nil {
				return err
			}
		}
		checkpoint.DropBefore(pruned.Horizon, r, c.batch)
		return nil
	})
}

func (c *Copier) read(f func(archive.Reader) error) error {
	if err := c.committed(); err != nil {
		return err
	}
	return archive.Of(c.log)(f)
}

// flush starts a commit of all that has been added.
func (c *Copier) flush() error {
	if err := cmp.Or(c.live.Checkpoint(c.batch), c.committed()); err != nil {
		return err
	}
	full, outcome := c.batch, make(chan error, 1)
	go func() { outcome <- c.log.CommitToFile(full) }()
	c.batch, c.other, c.committed = c.other, full, sync.OnceValue(func() error { return <-outcome })
	c.batch.Reset()
	c.unsaved = 0
	return nil
}

// Finish completes the copy and closes its file.
func (c *Copier) Finish() error {
	c.live.PrepareToClose()
	return errors.Join(cmp.Or(c.live.CheckGaps(), c.flush()), c.Close())
}

// FinishBackup is [Copier.Finish] for a copy whose queue goes on, and gives out further ids.
func (c *Copier) FinishBackup() error {
	if err := c.committed(); err != nil {
		return err
	}
	c.log.SetBackupEnd(c.live.Seq + 1)
	return c.Finish()
}

// Close gives up an unfinished copy. It is harmless after Finish.
func (c *Copier) Close() error { return errors.Join(c.committed(), c.log.Close()) }
