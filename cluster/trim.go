package cluster

import (
	"context"
	"log/slog"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// lonelyRounds lets the other servers start, or restart, before their absence is reported.
	lonelyRounds = 5
	// reserveFactor is how much more of the stream is kept for a server that lags, or while it is the only second copy.
	reserveFactor = 16
)

// A trimmer keeps the leader's stream short.
type trimmer struct {
	*node
	lonely int // rounds in a row in which no other server had a whole file
}

// round deletes old messages that every server in earshot has saved. One that is
// away, or lags by more than the reserve, is not waited for, or the stream would grow for ever.
func (t *trimmer) round(ctx context.Context, found jetstream.Stream) {
	ours := t.saved.Load().Message
	everyones, holders := ours, 0
	for _, other := range t.peers.survey().others {
		if everyones = min(everyones, other.Saved.Message); !other.Copying {
			holders++
		}
	}
	state := found.CachedInfo().State
	first := firstToKeep(&state, reserveFactor*float64(t.KeepBytes), ours)
	if holders > 0 {
		t.lonely, first = 0, max(first, firstToKeep(&state, float64(t.KeepBytes), everyones))
	} else if t.lonely++; t.lonely == lonelyRounds {
		t.config.Log(slog.LevelWarn, "rewindq: no other server has a whole copy of the queue, and the stream keeps only recent history; start another server")
	}
	if first > max(state.FirstSeq, 1) { // NATS takes 0 and 1 to mean all.
		ctx, cancel := context.WithTimeout(ctx, stallLimit)
		defer cancel()
		if err := found.Purge(ctx, jetstream.WithPurgeSequence(first)); err != nil && ctx.Err() == nil {
			t.config.Log(slog.LevelWarn, "rewindq: the stream could not be trimmed", slog.Any("error", err))
		}
	}
}

// firstToKeep leaves about keep bytes, and all that follows the message numbered saved.
func firstToKeep(state *jetstream.StreamState, keep float64, saved int64) uint64 {
	if float64(state.Bytes) <= 1.25*keep {
		return state.FirstSeq
	}
	excess := uint64(float64(state.Msgs) * (1 - keep/float64(state.Bytes)))
	return min(state.FirstSeq+excess, uint64(saved)+1)
}
