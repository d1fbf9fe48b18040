package cluster

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/projection"
)

// errTermOver makes whoever passed a call on send it again, to the next leader.
var errTermOver = projection.Refuse(backend.ErrClosed, "the server no longer leads")

// A term is one server's time as the leader. It is that server's [engine.Journal],
// and a [backend.Backend] that gives no answer which a later leader could contradict.
type term struct {
	number int64 // that of the message which began it
	stream *stream
	disk   *diskWatch
	engine *engine.Engine
	ctx    context.Context
	end    context.CancelCauseFunc

	// NATS checks the end of a stream soundly only with one message in flight.
	publishing sync.Mutex
	position   atomic.Pointer[eventlog.Position] // after the last whole batch
	// Batches are counted when they are begun, and again when they are stored.
	begun, stored atomic.Int64
}

// Append implements [engine.Journal].
func (t *term) Append(run eventlog.Run, head int64) error {
	t.disk.batch.Store(int64(len(run)))
	t.publishing.Lock()
	defer t.publishing.Unlock()
	return t.store(record{kindBatch, head, run})
}

// Abandon implements [engine.Journal].
func (t *term) Abandon(cause error) { t.end(cause) }

// store needs t.publishing. Any failure ends the term.
func (t *term) store(r record) error {
	count, at, err := t.begun.Add(1), *t.position.Load(), context.Cause(t.ctx)
	for room := t.stream.room(); err == nil && len(r.body) > room; r.body = r.body[room:] {
		at, err = t.stream.publish(t.ctx, at, record{kindPart, at.Head, r.body[:room]})
	}
	if err == nil {
		at, err = t.stream.publish(t.ctx, at, r)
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
	return originOf(info) == t.stream.origin && before <= last && last <= t.position.Load().Message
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
