package engine

import (
	"cmp"
	"errors"
	"log/slog"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// A Journal holds a cluster's log outside this machine.
type Journal interface {
	// Append stores a batch, which ends with the event numbered head, unless another
	// server has taken the lead. The file gets the batch only afterwards.
	Append(run eventlog.Run, head int64) error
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
	e.workers = newRoster() // Leases count from now.
	e.workers.adopt(e.live)
	e.mu.Unlock()
	e.startWriter()
}

// replicate comes before the batch's commit to the file.
func (w *writer) replicate() error {
	if w.journal == nil {
		return nil
	}
	if run := w.batch.AppendRun(nil); len(run) > 0 {
		return w.journal.Append(run, w.live.Seq())
	}
	return nil
}

// Membership returns the file's place in its cluster.
func (e *Engine) Membership() (eventlog.Membership, error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.log.Load().Membership()
}

const recordMembership eventlog.Step = "record the place in the cluster"

// SetMembership waits for the commit in progress, so m may name the batch that it stores.
func (e *Engine) SetMembership(m eventlog.Membership) error {
	e.mu.RLock()
	defer e.mu.RUnlock()
	if e.down != nil {
		return e.down
	}
	return e.config.Intercept(recordMembership, func() error { return e.log.Load().SetMembership(m) })
}

// Last returns the file's last event, whose Seq is 0 if there is none.
func (e *Engine) Last() (last eventlog.Event, err error) {
	err = e.view(func(v *view) error {
		if v.head == 0 {
			return nil
		}
		return v.Event(v.head, &last)
	})
	return last, err
}

// FileBytes is the size of the file.
func (e *Engine) FileBytes() (int64, error) {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.log.Load().Size()
}

// checkAlone refuses to write a cluster's file, and warns the reader that it may be behind.
func (e *Engine) checkAlone() error {
	m, err := e.Membership()
	switch {
	case err != nil || m.Cluster == "":
		return err
	case e.config.ReadOnly:
		e.config.Log(slog.LevelWarn, "rewindq: this file's server is not running, and its cluster may hold more",
			slog.String("cluster", m.Cluster), slog.Bool("was_catching_up", m.Copying))
		return nil
	}
	return projection.Refuse(backend.ErrReadOnly, "the file belongs to the cluster %q, and a write here would fork its history; "+
		"use the servers' URLs, start this one with `rewindq serve --nats`, or make a file that stands alone with `rewindq backup`", m.Cluster)
}

// finishLike completes a copy that is to replace old, and keeps it in old's cluster.
func (r *rewrite) finishLike(old *eventlog.Log) error {
	m, err := old.Membership()
	if err = cmp.Or(err, r.committed()); err == nil && m.Cluster != "" {
		err = r.log.SetMembership(m)
	}
	if err != nil {
		return errors.Join(err, r.Close())
	}
	return r.Finish()
}
