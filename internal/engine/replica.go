package engine

import (
	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/query"
)

// A Journal holds a cluster's log outside this machine.
type Journal interface {
	// Append stores a batch, which ends with the event numbered head, unless another
	// server has taken the lead. The file gets the batch only afterwards. Append must not keep run.
	Append(run codec.Run, head int64) error
	// Abandon says that a commit has failed. The journal may now hold more than
	// the file, so the engine writes nothing more.
	Abandon(cause error)
}

// OpenReplica opens the file of a cluster's server. The engine decides nothing,
// and takes only reads and others' events, until [Engine.Lead].
func OpenReplica(config *backend.Config) (*Engine, error) { return open(config) }

// Lead starts the writer of a replica that holds all of journal.
func (e *Engine) Lead(journal Journal) {
	e.mu.Lock()
	e.journal = journal
	e.workers = newRegistry() // Leases count from now.
	e.workers.afterLoad(e.live)
	e.mu.Unlock()
	e.startWriter()
}

// replicate comes before the batch's commit to the file.
func (w *writer) replicate() error {
	if w.journal == nil {
		return nil
	}
	if run := w.batch.Run(); len(run) > 0 {
		return w.journal.Append(run, w.live.Seq)
	}
	return nil
}

// Last returns the file's last event, whose Seq is 0 if there is none.
func (e *Engine) Last() (last eventlog.Event, err error) {
	err = e.View(func(v *query.View) error {
		if v.Head == 0 {
			return nil
		}
		return v.Event(v.Head, &last)
	})
	return last, err
}

// FileBytes is the size of the file.
func (e *Engine) FileBytes() (size int64, err error) {
	err = query.Reads(e)(func(r archive.Reader) (err error) {
		size, err = r.FileSize()
		return err
	})
	return size, err
}
