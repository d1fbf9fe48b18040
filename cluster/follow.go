package cluster

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/store"
)

// saveEvery bounds how much of the stream a restart reads a second time.
const saveEvery = time.Second

// settledPolls is how many polls a server waits after it has lost NATS, to hear a leader that is still there.
const settledPolls = 3

// A follower copies the stream into the file.
type follower struct {
	*node
	read     store.Position // after the last message
	ingested store.Position // after the last whole batch
	parts    codec.Run      // between the two
	head     int64          // of the file, which can be ahead of both after a restart
	behind   bool           // the stream lacks what the file needs next

	leadToken  []byte // the body of its record for the lead, which begins one term at most
	leadStored bool   // that is the last record read, though NATS never said that it had stored it

	savedAt, auditedAt time.Time
	answeredPolls      int // polls in a row that NATS has answered
	outage             faultStreak
	reconnectCause     error // why to try another NATS server
	mismatch           faultStreak
	waiting            throttledLog
}

// follow returns once this server has won the lead, or must stop.
func (n *node) follow() (won store.Position, err error) {
	f := &follower{node: n, leadToken: []byte(rand.Text()), waiting: throttledLog{config: n.config}}
	if err := f.resume(); err != nil {
		return won, err
	}
	for {
		if err := f.catchUp(); err != nil {
			return won, err
		}
		if won, ok, err := f.campaign(); ok || err != nil {
			return won, err
		}
		if err := f.audit(); err != nil {
			return won, err
		}
		f.reconnectIfCutOff()
		if sleep(n.ctx, beatEvery) != nil {
			f.readBeforeStopping()
			return won, n.ctx.Err()
		}
	}
}

// readBeforeStopping reads the stream a last time, so that a file holds all that was acknowledged before its server was stopped.
func (f *follower) readBeforeStopping() {
	ctx, cancel := context.WithTimeout(context.Background(), stallLimit)
	defer cancel()
	for !f.behind && f.readNew(ctx) == nil { // The next start meets any fault again.
		if f.answeredPolls > 0 || !f.stream.conn.IsConnected() || sleep(ctx, retryPause) != nil {
			_ = f.save(f.ingested, false)
			return
		}
	}
}

// resume goes on from the position that the file records.
func (f *follower) resume() error {
	last, err := f.engine.Load().Last()
	saved := f.saved.Load()
	f.read = saved.Position
	f.ingested = saved.Position
	f.parts = nil
	f.head = last.Seq
	f.behind = saved.Copying
	return err
}

func (f *follower) catchUp() error {
	if f.behind {
		return f.copyFromLeader()
	}
	err := f.readNew(f.ctx)
	if err == nil && f.answeredPolls > 0 && f.head == f.read.Head && f.peers.snapshot().leader != nil {
		f.markReady()
	}
	return err
}

func (f *follower) readNew(ctx context.Context) error {
	for ctx.Err() == nil {
		messages, more, err := f.stream.fetch(ctx, f.read.Message+1, fetchMessages)
		if err != nil {
			f.noteFailedPoll(err)
			return nil
		}
		f.answeredPolls++
		f.outage.clear()
		if err := f.ingest(ctx, messages); err != nil {
			return err
		}
		if time.Since(f.savedAt) > saveEvery {
			if err := f.save(f.ingested, false); err != nil {
				return err
			}
			f.savedAt = time.Now()
		}
		if !more {
			break
		}
	}
	return nil
}

// ingest stores the whole batches among messages.
func (f *follower) ingest(ctx context.Context, messages [][]byte) error {
	var run codec.Run
	whole := f.ingested
	for _, message := range messages {
		r, err := unseal(f.read, message)
		if err != nil {
			return err
		}
		f.read = r.after(f.read, message)
		f.leadStored = r.kind == kindLead && bytes.Equal(r.body, f.leadToken)
		f.peers.noteRecord(f.read.Message, r.kind)
		switch r.kind {
		case kindPart:
			f.parts = append(f.parts, r.body...)
			continue
		case kindBatch:
			run = append(append(run, f.parts...), r.body...)
		}
		f.parts = nil
		whole = f.read
	}
	if len(run) > 0 {
		f.disk.batch.Store(int64(len(run)))
		if err := f.engine.Load().Ingest(ctx, run); err != nil {
			return f.ingestError(err)
		}
	}
	f.ingested = whole
	f.head = max(f.head, whole.Head)
	return nil
}

func (f *follower) ingestError(err error) error {
	if errors.Is(err, engine.ErrForked) {
		return diverged("%v", err)
	}
	return fmt.Errorf("store the cluster's events in %s: %w", f.config.Path, err)
}

// campaign tries for the lead if nobody seems to have it. Its record is stored only
// if this server has read the whole stream, and from then on the old leader's are not.
func (f *follower) campaign() (_ store.Position, won bool, _ error) {
	if f.leadStored && !f.behind {
		return f.read, true, nil
	}
	s := f.peers.snapshot()
	vacant := f.read.Vacant || s.sinceLeader > silentBeats && f.answeredPolls >= settledPolls
	if !vacant || f.mismatch.pending() || f.behind || f.head != f.read.Head || f.read.Message < s.reached {
		return f.read, false, nil
	}
	// A full stream can be trimmed only as far as the file is known to hold it.
	if err := f.save(f.ingested, false); err != nil {
		return f.read, false, err
	}
	at, err := f.publish(f.ctx, f.read, record{kindLead, f.head, f.leadToken})
	switch {
	case errors.Is(err, errStalled):
		f.reconnectCause = err
	case errors.Is(err, errFull) && f.read.Message == 0:
		return at, false, err // The cluster has never run, so there is nothing to keep up.
	case errors.Is(err, errFull):
		f.waiting.warn("no server can lead until NATS has room", err)
	}
	return at, err == nil, nil
}

func (f *follower) noteFailedPoll(err error) {
	f.answeredPolls = 0
	if !errors.Is(err, errSkipped) && !errors.Is(err, context.Canceled) && f.outage.persists() {
		f.reconnectCause = err
	}
}

// reconnectIfCutOff tries another NATS server, since this one may be cut off from the rest.
func (f *follower) reconnectIfCutOff() {
	if f.reconnectCause == nil {
		return
	}
	f.waiting.warn("waiting for NATS", f.reconnectCause)
	f.reconnectCause = nil
	f.outage.clear()
	if f.stream.conn.IsConnected() {
		_ = f.stream.conn.ForceReconnect() // It fails only if the connection is closed.
	}
}
