package cluster

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/wire"
)

// lead serves the term that was won at the given position. It returns nil if the server can follow again.
func (n *node) lead(won store.Position) error {
	t := &term{number: won.Message, node: n, engine: n.engine.Load(), saveNow: make(chan struct{}, 1)}
	t.ctx, t.end = context.WithCancelCause(context.Background())
	t.position.Store(&won)
	defer t.end(nil)
	listener, err := listenForTunnels(n.stream, t.number)
	if err != nil {
		return err
	}
	n.peers.noteRecord(t.number, kindLead)
	reserver := &reserver{node: n}
	if err := n.save(won, false); err != nil {
		t.end(err)
	} else if found, err := n.stream.info(t.ctx); err == nil {
		n.maxBytes.Store(reserver.reserve(t, found))
	}
	t.engine.Lead(t)
	calls := &http.Server{Handler: &wire.Server{Do: t.Do, QueueID: n.ID(), Budgets: n.config.Budgets}, IdleTimeout: 30 * time.Second}
	go func() { _ = calls.Serve(listener) }() // It ends when it is closed.
	n.config.Log(slog.LevelInfo, "rewindq: this server now leads the cluster")
	n.term.Store(t)
	n.sendBeat()
	n.markReady()

	var saving sync.WaitGroup
	saving.Go(func() { n.savePositions(t) })
	n.maintainStream(t, reserver)
	saving.Wait()
	n.term.Store(nil)
	_ = errors.Join(calls.Close(), listener.Close()) // Calls that this cuts off go to the next leader.
	if t.ctx.Err() == nil {
		defer time.AfterFunc(stallLimit, func() { t.end(errStalled) }).Stop()
		_ = errors.Join(n.save(*t.position.Load(), false), t.engine.Close()) // Both only spare the next start some work.
		t.resign(errs.ErrClosed)
		return n.ctx.Err()
	}
	return n.stepDown(t)
}

// awaitRound waits for a second or for wake. It returns false once the term or the server ends.
func (n *node) awaitRound(t *term, wake <-chan struct{}) bool {
	select {
	case <-time.After(saveEvery):
	case <-wake:
	case <-t.ctx.Done():
	case <-n.ctx.Done():
	}
	return t.ctx.Err() == nil && n.ctx.Err() == nil
}

// savePositions records in the file how much of the stream it holds.
func (n *node) savePositions(t *term) {
	for n.awaitRound(t, t.saveNow) {
		t.unsavedBytes.Store(0)
		if err := n.save(*t.position.Load(), false); err != nil {
			t.end(err)
		}
	}
}

// maintainStream checks, sizes and trims the stream until the term or the server ends.
func (n *node) maintainStream(t *term, reserver *reserver) {
	trimmer := trimmer{node: n}
	for n.awaitRound(t, nil) {
		before := t.position.Load().Message
		found, err := n.stream.info(t.ctx)
		if errors.Is(err, jetstream.ErrStreamNotFound) || err == nil && !t.recognizes(found.CachedInfo(), before) {
			_ = t.confirm(t.begun.Load()) // An idle leader would not find out otherwise. A failure ends the term.
		} else if err == nil {
			n.maxBytes.Store(reserver.reserve(t, found))
			trimmer.trim(t.ctx, found)
		}
	}
}

func (n *node) stepDown(t *term) error {
	cause := context.Cause(t.ctx)
	n.config.Log(slog.LevelWarn, "rewindq: this server no longer leads the cluster", slog.Any("reason", cause))
	n.peers.noteRecord(t.position.Load().Message, kindBatch)
	if errors.Is(cause, errStalled) {
		n.peers.countAsLeaderless(leaderlessBeats) // Its callers have waited long enough.
	} else if !errors.Is(cause, errDeposed) {
		n.peers.countAsLeaderless(silentBeats)
	}
	return n.reopenFile()
}
