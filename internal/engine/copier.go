package engine

import (
	"cmp"
	"errors"
	"slices"
	"sort"
	"sync"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/query"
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
	sawAllPrunes bool         // so a fold names no job that it has
	every        int64        // events between checkpoints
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
	live := checkpoint.New()
	live.Passive()
	return newCopier(log, live), nil
}

func newCopier(log *store.File, live *checkpoint.Live) *Copier {
	return &Copier{log: log, live: live, batch: &store.Batch{}, other: &store.Batch{}, committed: func() error { return nil }, every: backend.CheckpointEvery}
}

// Add takes the next event that the queue keeps.
func (c *Copier) Add(e *eventlog.Event) error {
	if err := c.take(e); err != nil {
		return err
	}
	return c.flushIfDue()
}

func (c *Copier) take(e *eventlog.Event) error {
	if e.Kind == eventlog.Pruned {
		if err := c.forget(e); err != nil {
			return err
		}
	}
	if err := c.live.Apply(e, c.read); err != nil {
		return err
	}
	archive.Append(c.batch, e)
	if c.batch.Sweeps() {
		return c.flushAndSweep() // The jobs go in the same commit as the event that says so.
	}
	return nil
}

func (c *Copier) flushAndSweep() error {
	if err := cmp.Or(c.flush(), c.committed()); err != nil {
		return err
	}
	return sweep(c.read, func() error {
		var batch store.Batch
		batch.Sweep()
		return c.log.CommitToFile(&batch)
	})
}

func (c *Copier) flushIfDue() error {
	// As often as in a live queue, so that a look at the past finds a snapshot as near.
	if c.live.CheckpointDue(c.every) || c.unsaved+c.batch.Size() >= checkpointBytes {
		return c.flush()
	}
	return nil
}

// forget deletes what was copied of the jobs and events that an event prunes.
func (c *Copier) forget(pruned *eventlog.Event) error {
	ids := pruned.Pruned
	if pruned.Folded != 0 && c.sawAllPrunes {
		ids = nil
	}
	rows, err := c.rowsAmong(ids)
	if err != nil || len(rows) == 0 && pruned.Folded == 0 {
		return err
	}
	if err := c.flush(); err != nil {
		return err
	}
	return c.read(func(r archive.Reader) error { return c.live.Forget(pruned, rows, r, c.batch) })
}

// rowsAmong takes time for the jobs that the copy has, and not for all in the set.
func (c *Copier) rowsAmong(ids eventlog.IDSet) (found []index.Row, _ error) {
	if len(ids) == 0 || ids[0].First > c.live.LastJob {
		return nil, nil
	}
	err := c.read(func(r archive.Reader) error {
		for walk := (checkpoint.Walk{}); len(ids) > 0 && !walk.Done; {
			walk.Next = max(walk.Next, ids[0].First)
			rows, err := walk.Step(c.live, r, query.StretchRows/4)
			if err != nil {
				return err
			}
			found = append(found, slices.DeleteFunc(rows, func(row index.Row) bool { return !ids.Has(row.ID) })...)
			ids = ids[sort.Search(len(ids), func(i int) bool { return ids[i].Last >= walk.Next }):]
		}
		return nil
	})
	return found, err
}

func (c *Copier) read(f func(archive.Reader) error) error {
	if err := c.committed(); err != nil {
		return err
	}
	return archive.Of(c.log)(f)
}

// flush starts a commit of all that has been added.
func (c *Copier) flush() error {
	if err := c.read(func(r archive.Reader) error { return c.live.Checkpoint(r, c.batch) }); err != nil {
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
