package cluster

import (
	"context"
	"log/slog"

	"github.com/nats-io/nats.go/jetstream"
)

const (
	// lonelyRounds lets the other servers start, or restart, before their absence is reported.
	lonelyRounds = 5
	// lonelyFactor is how much more of the stream is kept while it is the only second copy.
	lonelyFactor = 16
)

// A trimmer keeps the leader's stream short.
type trimmer struct {
	*node
	lonely int // rounds in a row in which no other server had a whole file
}

// round deletes old messages that every server in earshot has saved. One that is
// away is not waited for, or the stream would grow for ever.
func (t *trimmer) round(ctx context.Context, found jetstream.Stream) {
	safe, holders := t.saved.Load().Message, 0
	for _, other := range t.peers.survey().others {
		if safe = min(safe, other.Saved.Message); !other.Copying {
			holders++
		}
	}
	keep := uint64(t.KeepBytes)
	if holders > 0 {
		t.lonely = 0
	} else if keep, t.lonely = lonelyFactor*keep, t.lonely+1; t.lonely == lonelyRounds {
		t.config.Log(slog.LevelWarn, "rewindq: no other server has a whole copy of the queue, and the stream keeps only recent history; start another server")
	}
	state := found.CachedInfo().State
	if state.Bytes <= keep+keep/4 {
		return
	}
	excess := uint64(float64(state.Msgs) * (1 - float64(keep)/float64(state.Bytes)))
	if first := min(state.FirstSeq+excess, uint64(safe)+1); first > max(state.FirstSeq, 1) { // NATS takes 0 and 1 to mean all.
		ctx, cancel := context.WithTimeout(ctx, stallLimit)
		defer cancel()
		if err := found.Purge(ctx, jetstream.WithPurgeSequence(first)); err != nil && ctx.Err() == nil {
			t.config.Log(slog.LevelWarn, "rewindq: the stream could not be trimmed", slog.Any("error", err))
		}
	}
}
