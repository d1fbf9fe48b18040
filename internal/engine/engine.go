// Package engine answers calls from a queue's file. One goroutine, the writer,
// decides and commits all changes; readers copy a bounded page between commits.
// Nothing is acknowledged, shown or run before its commit is on disk.
package engine

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/settings"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/txn"
)

// An Engine is a [backend.Backend] that has the queue's file open.
type Engine struct {
	config *backend.Config
	id     string

	// The writer holds mu from its first decision until the commit is on disk.
	mu          sync.RWMutex
	file        atomic.Pointer[store.File] // replaced only under mu
	live        *checkpoint.Live
	unavailable error // why live cannot be used
	replaced    bool  // a rewrite may have replaced file, and the new one has yet to be loaded
	workers     registry
	meter       txn.Meter
	schemas     atomic.Pointer[settings.Schemas] // as of the last commit
	journal     Journal                          // set while it leads a cluster
	ingested    int                              // bytes that a replica has stored since its last checkpoint

	inbox        inbox
	watchers     watchers
	maintenance  chan struct{} // see withMaintenanceLock
	foldedUpTo   atomic.Int64  // the last event that a fold has considered
	longReads    longReads
	retentionSet chan struct{}
	stopped      chan struct{} // closed when the writer has ended
	closeErr     error
	writes       bool // it has a writer
}

// Open starts an engine on an existing queue, and recovers the jobs of workers
// that have died. It returns [errs.ErrLocked] if the file has a writer.
func Open(config *backend.Config) (*Engine, error) {
	e, err := open(config)
	if err != nil {
		return nil, err
	}
	if err := e.checkAlone(); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	if !config.ReadOnly {
		e.startWriter()
	}
	return e, nil
}

func open(config *backend.Config) (*Engine, error) {
	e := &Engine{
		config: config, inbox: newInbox(), workers: newRegistry(), watchers: newWatchers(), longReads: longReads{byNext: map[int64]*longRead{}},
		maintenance: make(chan struct{}, 1), retentionSet: make(chan struct{}, 1), stopped: make(chan struct{}),
	}
	err := e.load()
	if errors.Is(err, errs.ErrOldFormat) {
		err = e.convert()
	} else if errors.Is(err, errs.ErrDamaged) && config.Repair && !config.ReadOnly {
		err = e.rewriteAndLoad()
	}
	if err != nil {
		return nil, err
	}
	if !config.ReadOnly {
		_ = os.Remove(config.Path + RewriteSuffix) // There is one only after a crash.
	}
	return e, nil
}

func (e *Engine) convert() error {
	e.config.Log(slog.LevelWarn, "rewindq: converting the queue to the current file format", slog.String("queue", e.config.Path))
	if err := rewriteClosed(e.config); err != nil {
		return fmt.Errorf("convert it to the current format, which needs room for a copy beside it: %w", err)
	}
	return e.load()
}

func (e *Engine) rewriteAndLoad() error {
	if err := rewriteClosed(e.config); err != nil {
		return err
	}
	return e.load()
}

func (e *Engine) startWriter() {
	e.writes = true
	w := newWriter(e)
	w.recoverClaims()
	go w.run()
	go e.enforceRetention()
}

// Do implements [backend.Backend].
func (e *Engine) Do(ctx context.Context, call backend.Call) error {
	return errs.Advise(e.do(ctx, call))
}

func (e *Engine) do(ctx context.Context, call backend.Call) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := backend.Check(call, e.config.Now()); err != nil {
		return err
	}
	switch call := call.(type) {
	case backend.Write:
		return e.write(ctx, call)
	case *backend.Batch:
		return e.writeBatch(ctx, call)
	}
	return calls.Of(call).Run(ctx, e, call)
}

// ID is the queue's UUID.
func (e *Engine) ID() string { return e.id }

// Stale reports whether the file has changed under a read-only engine, whose
// answers then no longer count.
func (e *Engine) Stale() bool { return e.file.Load().Stale() }

// Moved reports whether the file was deleted or replaced.
func (e *Engine) Moved() bool {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return !e.replaced && e.file.Load().Moved()
}

// Close finishes the writes that were accepted, and refuses all later calls.
func (e *Engine) Close() error {
	if e.inbox.close() && !e.writes {
		e.shutDown()
	}
	<-e.stopped
	// A rewrite must have removed its copy before the next owner can begin one.
	_ = e.withMaintenanceLock(context.Background(), func() error { return nil })
	return e.closeErr
}

func (e *Engine) shutDown() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.live, e.unavailable, e.closeErr = nil, errs.ErrClosed, e.file.Load().Close()
	e.watchers.notifyAll()
	close(e.stopped)
}
