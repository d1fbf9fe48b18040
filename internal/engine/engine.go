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

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/buildinfo"
	"github.com/rewindq/rewindq/projection"
)

// An Engine is a [backend.Backend] that has the queue's file open.
type Engine struct {
	config *backend.Config
	id     string

	// The writer holds mu from its first decision until the commit is on disk.
	mu       sync.RWMutex
	log      atomic.Pointer[eventlog.Log] // replaced only under mu
	live     *projection.Live
	down     error // why live cannot be used
	workers  roster
	measured *projection.Measurements
	schemas  atomic.Pointer[projection.Schemas] // as of the last commit
	journal  Journal                            // set while it leads a cluster
	ingested int                                // bytes that a replica has stored since its last checkpoint

	inbox        inbox
	watchers     watchers
	maintenance  chan struct{} // see undisturbed
	retentionSet chan struct{}
	stopped      chan struct{} // closed when the writer has ended
	closeErr     error
	writes       bool // it has a writer
}

// Open starts an engine on an existing queue, and recovers the jobs of workers
// that have died. It returns [eventlog.ErrLocked] if the file has a writer.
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
		config: config, inbox: newInbox(), workers: newRoster(), measured: projection.NewMeasurements(), watchers: newWatchers(),
		maintenance: make(chan struct{}, 1), retentionSet: make(chan struct{}, 1), stopped: make(chan struct{}),
	}
	err := e.load()
	if errors.Is(err, eventlog.ErrOldFormat) {
		config.Log(slog.LevelInfo, "rewindq: converting the queue to the current file format", slog.String("queue", config.Path))
		err = e.rewriteAndLoad()
	} else if errors.Is(err, eventlog.ErrDamaged) && config.Repair && !config.ReadOnly {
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
	return eventlog.Advise(e.do(ctx, call))
}

func (e *Engine) do(ctx context.Context, call backend.Call) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := backend.Check(call, e.config.Now()); err != nil {
		return err
	}
	switch c := call.(type) {
	case backend.Write:
		return e.write(ctx, c)
	case *backend.Batch:
		return e.writeBatch(ctx, c)
	case *backend.Exchange:
		return e.exchange(ctx, c)
	case *backend.Get:
		return e.get(ctx, c)
	case *backend.List:
		return e.list(ctx, c)
	case *backend.History:
		return e.history(c)
	case *backend.Events:
		return e.events(ctx, c)
	case *backend.Stats:
		return e.stats(ctx, c)
	case *backend.Workers:
		return e.listWorkers(c)
	case *backend.Verify:
		return e.undisturbed(ctx, func() error { return e.verify(ctx) })
	case *backend.Rewrite:
		return e.undisturbed(ctx, func() error { return e.rewrite(ctx) })
	case *backend.Prune:
		return e.prune(ctx, c)
	case *backend.Settings:
		return e.settings(c)
	case *backend.Activity:
		return e.activity(c)
	case *backend.Measure:
		return e.measure(c)
	case *backend.Explain:
		return e.explain(c)
	case *backend.Errors:
		return e.errorGroups(ctx, c)
	case *backend.Info:
		c.Reply = backend.Identity{ID: e.id, Format: eventlog.Format, Version: buildinfo.Rewindq()}
		return e.view(func(*view) error { return nil })
	}
	return fmt.Errorf("the engine has no case for %T", call)
}

// ID is the queue's UUID.
func (e *Engine) ID() string { return e.id }

// Stale reports whether the file has changed under a read-only engine, whose
// answers then no longer count.
func (e *Engine) Stale() bool { return e.log.Load().Stale() }

// Moved reports whether the file was deleted or replaced.
func (e *Engine) Moved() bool {
	e.mu.RLock()
	defer e.mu.RUnlock()
	return e.log.Load().Moved()
}

// Close finishes the writes that were accepted, and refuses all later calls.
func (e *Engine) Close() error {
	if e.inbox.close() && !e.writes {
		e.shutDown()
	}
	<-e.stopped
	// A rewrite must have removed its copy before the next owner can begin one.
	_ = e.undisturbed(context.Background(), func() error { return nil })
	return e.closeErr
}

func (e *Engine) shutDown() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.live, e.down, e.closeErr = nil, backend.ErrClosed, e.log.Load().Close()
	e.watchers.notifyAll()
	close(e.stopped)
}
