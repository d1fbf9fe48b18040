package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/bits"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rewindq/rewindq/internal/limits"
)

// NATS tells no client how much a server can store, and a NATS cluster that passes its
// max_file_store stops electing leaders, so that nothing can be deleted any more. It does
// refuse a stream's max_bytes that a server, an account or a tier has no room for. So the leader
// finds the room by trying values, and gives the stream a limit unless the room is ample.

const (
	// minStreamBytes holds the largest group of calls that a leader commits at once, and those before it.
	minStreamBytes = 32 << 20
	// reserveEvery is the pause between tries while NATS offers less than that.
	reserveEvery = time.Minute
)

// The stream's metadata says whether its max_bytes is settled.
const (
	limitKey     = "rewindq.limit"
	limitPending = "pending"
	limitSettled = "settled"
)

var errTooSmall = fmt.Errorf("NATS has too little room: the stream needs %d MiB for each replica; "+
	"raise the account's max_file or disk_max_stream_bytes, or the servers' max_file_store", minStreamBytes>>20)

// refusesSize reports whether NATS has no room for a stream's max_bytes.
func refusesSize(err error) bool {
	if hasCode(err, codeNoPeers) { // While a server is offline, it may be the one with room.
		return strings.Contains(err.Error(), "insufficient storage") && !strings.Contains(err.Error(), "offline")
	}
	return hasCode(err, codeStorageExceeded, codeAccountFull, codeServerFull, codeStreamCapExceeded)
}

// needsLimit is false for a max_bytes that an operator has set.
func needsLimit(c *jetstream.StreamConfig) bool {
	state := c.Metadata[limitKey]
	return state == limitPending || state == "" && c.MaxBytes <= 0
}

// ampleBytes is a power of two that trimming alone keeps the stream below.
func (c *Config) ampleBytes() int64 {
	keep := min(c.KeepBytes, 1<<50) // More would overflow.
	return 1 << bits.Len64(uint64(keep*reserveFactor*5/4+limits.MaxBatchBytes))
}

// A reserver settles the max_bytes of the leader's stream.
type reserver struct {
	*node
	nextTry time.Time
}

// reserve returns the stream's max_bytes, which it first settles if that is still to do.
func (r *reserver) reserve(t *term, found jetstream.Stream) int64 {
	config := found.CachedInfo().Config
	if !needsLimit(&config) || time.Now().Before(r.nextTry) {
		return config.MaxBytes
	}
	t.publishing.Lock() // The stream must not outgrow a limit that is being tried.
	defer t.publishing.Unlock()
	maxBytes, err := r.settleLimit(t.ctx)
	if errors.Is(err, errTooSmall) && r.deleteOlderHalf(t.ctx, found, r.savedByAll()) {
		maxBytes, err = r.settleLimit(t.ctx)
	}
	switch {
	case err == nil && maxBytes > 0:
		r.config.Log(slog.LevelInfo, "rewindq: NATS limits its storage, so the stream has reserved a part of it", slog.Int64("max_bytes", maxBytes))
	case err == nil:
	case errors.Is(err, errTooSmall):
		r.nextTry = time.Now().Add(reserveEvery)
		r.config.Log(slog.LevelWarn, "rewindq: the stream is smaller than it should be", slog.Any("reason", err))
	default: // The next round tries again.
		return r.maxBytes.Load()
	}
	return maxBytes
}

// settleLimit returns the max_bytes that the stream has afterwards, also with [errTooSmall].
func (r *reserver) settleLimit(ctx context.Context) (int64, error) {
	found, err := r.stream.info(ctx)
	if err != nil {
		return 0, err
	}
	info := found.CachedInfo()
	if originOf(info) != r.stream.origin {
		return 0, errReplaced
	}
	// NATS would delete messages to meet a limit below what the stream holds.
	lowest := max(2*int64(info.State.Bytes), smallestShortage)
	ample := r.ampleBytes()
	for size := ample; size >= min(lowest, ample); size /= 2 {
		if size < lowest { // It holds a long reserve, so the room is ample.
			return -1, r.stream.setLimit(ctx, info.Config, -1, limitSettled)
		}
		err := r.stream.setLimit(ctx, info.Config, size, limitPending)
		switch {
		case refusesSize(err):
			continue
		case err != nil:
			return 0, err
		case size < minStreamBytes:
			return size, errTooSmall
		case size == ample:
			if err := r.stream.setLimit(ctx, info.Config, -1, limitSettled); !hasCode(err, codeMaxBytesRequired) {
				return -1, err
			}
		}
		share := max(size/2, minStreamBytes) // The rest is left for other streams.
		return share, r.stream.setLimit(ctx, info.Config, share, limitSettled)
	}
	return info.Config.MaxBytes, errTooSmall
}

// setLimit makes NATS refuse messages beyond maxBytes, which is -1 for no limit.
func (s *stream) setLimit(ctx context.Context, c jetstream.StreamConfig, maxBytes int64, state string) error {
	ctx, cancel := context.WithTimeout(ctx, stallLimit)
	defer cancel()
	c.MaxBytes = maxBytes
	c.Discard = jetstream.DiscardNew
	c.Metadata = maps.Clone(c.Metadata)
	c.Metadata[limitKey] = state
	_, err := s.js.UpdateStream(ctx, c)
	return err
}
