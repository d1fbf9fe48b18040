package cluster

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/internal/store"
)

const (
	// aloneRounds lets the other servers start, or restart, before their absence is reported.
	aloneRounds = 5
	// reserveFactor is how much more of the stream is kept for a server that lags, or while it is the only second copy.
	reserveFactor = 16
	// followerWait is how long a full stream waits for the other servers to save what is to be deleted.
	followerWait = 2 * time.Second
)

// A trimmer keeps the leader's stream short.
type trimmer struct {
	*node
	alone int // rounds in a row in which no other server had a whole file
}

// trim deletes old messages that every running server has saved. One that is stopped,
// or lags by more than the reserve, is not waited for, or the stream would grow for ever.
func (t *trimmer) trim(ctx context.Context, found jetstream.Stream) {
	state := found.CachedInfo().State
	first := firstToKeep(&state, reserveFactor*float64(t.KeepBytes), t.saved.Load().Message)
	if t.peers.snapshot().hasWholeCopy() {
		t.alone = 0
		keep := min(t.KeepBytes, t.room()/4)
		first = max(first, firstToKeep(&state, float64(keep), t.savedByAll()))
	} else {
		t.alone++
	}
	if t.alone == aloneRounds {
		t.config.Log(slog.LevelWarn, "rewindq: no other server has a whole copy of the queue, and the stream keeps only recent history; start another server")
	}
	t.deleteBefore(ctx, found, first)
}

// firstToKeep leaves about keep bytes, and all that follows the message numbered saved.
func firstToKeep(state *jetstream.StreamState, keep float64, saved int64) uint64 {
	if float64(state.Bytes) <= 1.25*keep {
		return state.FirstSeq
	}
	excess := uint64(float64(state.Msgs) * (1 - keep/float64(state.Bytes)))
	return min(state.FirstSeq+excess, uint64(saved)+1)
}

// savedByAll is the last message that the file of every running server holds.
func (n *node) savedByAll() int64 {
	saved := n.saved.Load().Message
	for _, other := range n.peers.snapshot().others {
		saved = min(saved, other.Saved.Message)
	}
	return saved
}

// deleteBefore reports whether it has deleted any message.
func (n *node) deleteBefore(ctx context.Context, found jetstream.Stream, first uint64) bool {
	if first <= max(found.CachedInfo().State.FirstSeq, 1) { // NATS takes 0 and 1 to mean all.
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	err := found.Purge(ctx, jetstream.WithPurgeSequence(first))
	if err != nil && ctx.Err() == nil {
		n.config.Log(slog.LevelWarn, "rewindq: the stream could not be trimmed", slog.Any("error", err))
	}
	return err == nil
}

// deleteOlderHalf spares the messages after the one numbered last. It reports whether it has deleted any.
func (n *node) deleteOlderHalf(ctx context.Context, found jetstream.Stream, last int64) bool {
	state := found.CachedInfo().State
	return n.deleteBefore(ctx, found, min(state.FirstSeq+(state.Msgs+1)/2, uint64(last)+1))
}

// publish is [stream.publish], but deletes old messages while NATS has no room for r.
// It returns [errFull] once it has nothing left to delete.
func (n *node) publish(ctx context.Context, at store.Position, r record) (store.Position, error) {
	start := time.Now()
	lastDelete := start
	measured := false
	for {
		after, err := n.stream.publish(ctx, at, r)
		// A NATS cluster takes up to 1.5 s to count the room that a deletion has freed.
		if !errors.Is(err, errFull) || time.Since(lastDelete) > stallLimit {
			return after, err
		}
		if found, err := n.stream.info(ctx); err == nil && originOf(found.CachedInfo()) == n.stream.origin {
			if !measured {
				n.shortage.Store(&shortage{room: int64(found.CachedInfo().State.Bytes) + int64(len(r.body)), seen: time.Now()})
				measured = true
			}
			if n.deleteOlderHalf(ctx, found, n.lastDeletable(at, r, time.Since(start))) {
				lastDelete = time.Now()
			}
		}
		if err := sleep(ctx, retryPause); err != nil {
			return at, err
		}
	}
}

// lastDeletable is the newest message that may be deleted to store r, which has waited so long for room.
func (n *node) lastDeletable(at store.Position, r record, waited time.Duration) int64 {
	switch {
	case waited < followerWait:
		return n.savedByAll()
	case r.kind == kindLead && waited > followerWait+time.Second:
		// A candidate has saved every whole batch. The rest is an unfinished one, which r voids.
		return at.Message
	default:
		return n.saved.Load().Message
	}
}
