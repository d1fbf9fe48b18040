package cluster

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
)

// errTermOver makes whoever passed a call on send it again, to the next leader.
var errTermOver = errs.Refuse(errs.ErrClosed, "the server no longer leads")

// A term is one server's time as the leader. It is that server's [engine.Journal],
// and a [backend.Backend] that gives no answer which a later leader could contradict.
type term struct {
	number int64 // that of the message which began it
	node   *node
	engine *engine.Engine
	ctx    context.Context
	end    context.CancelCauseFunc

	// NATS checks the end of a stream soundly only with one message in flight.
	publishing sync.Mutex
	position   atomic.Pointer[store.Position] // after the last whole batch
	// Batches are counted when they are begun, and again when they are stored.
	begun, stored atomic.Int64

	unsavedBytes atomic.Int64  // stored since the file last recorded its position
	saveNow      chan struct{} // asks for that ahead of time
}

// Append implements [engine.Journal].
func (t *term) Append(run codec.Run, head int64) error {
	t.node.disk.batch.Store(int64(len(run)))
	t.publishing.Lock()
	defer t.publishing.Unlock()
	if err := t.store(record{kindBatch, head, run}); err != nil {
		return err
	}
	// Only what is saved can be trimmed, so a small stream must not fill between two saves.
	if t.unsavedBytes.Add(int64(len(run))) > t.node.room()/8 {
		select {
		case t.saveNow <- struct{}{}:
		default:
		}
	}
	return nil
}

// Abandon implements [engine.Journal].
func (t *term) Abandon(cause error) { t.end(cause) }

// store needs t.publishing. Any failure ends the term.
func (t *term) store(r record) error {
	count := t.begun.Add(1)
	at := *t.position.Load()
	err := context.Cause(t.ctx)
	for size := t.node.stream.maxBody(); err == nil && len(r.body) > size; r.body = r.body[size:] {
		at, err = t.node.publish(t.ctx, at, record{kindPart, at.Head, r.body[:size]})
	}
	if err == nil {
		at, err = t.node.publish(t.ctx, at, r)
	}
	if err != nil {
		t.end(err)
		return err
	}
	t.position.Store(&at)
	t.stored.Store(count)
	return nil
}

// Do answers only once a batch that was begun after the call has been stored, which
// proves that this server led during the call. A write's own batch is that proof.
func (t *term) Do(ctx context.Context, call backend.Call) error {
	before := t.begun.Load()
	err := t.engine.Do(ctx, call)
	if err != nil && ctx.Err() != nil {
		return err
	}
	if t.ctx.Err() != nil || t.confirm(before) != nil {
		return errTermOver
	}
	return err
}

// confirm stores an empty batch unless one later than before is stored. Concurrent calls share it.
func (t *term) confirm(before int64) error {
	if t.stored.Load() > before {
		return nil
	}
	t.publishing.Lock()
	defer t.publishing.Unlock()
	if t.stored.Load() > before {
		return nil
	}
	return t.store(record{kind: kindBatch, head: t.position.Load().Head})
}

// recognizes reports whether the stream is as this term has left it. It was asked
// for info after the message numbered before was stored.
func (t *term) recognizes(info *jetstream.StreamInfo, before int64) bool {
	last := int64(info.State.LastSeq)
	t.publishing.Lock()
	defer t.publishing.Unlock()
	return originOf(info) == t.node.stream.origin && before <= last && last <= t.position.Load().Message
}

// resign ends the term, and lets another server begin one at once.
func (t *term) resign(cause error) {
	t.publishing.Lock()
	defer t.publishing.Unlock()
	_ = t.store(record{kind: kindResign, head: t.position.Load().Head}) // Without it, the others wait a little longer.
	t.end(cause)
}

// Close leaves the term to its node.
func (t *term) Close() error { return nil }
