package cluster

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
)

const (
	unlimited = math.MaxInt64
	// shortageLasts is how long a refusal by NATS counts. Other streams may free room at any time.
	shortageLasts = time.Minute
	// smallestShortage keeps a shortage from refusing small jobs, which show when it is over.
	smallestShortage = 64 << 10
	// jobOverhead allows for the fields of a stored job that [enqueueBytes] does not count.
	jobOverhead = 64
)

// A shortage is the size at which NATS last refused to let the stream grow. It is below
// the stream's own limit when other streams have filled the account or the server.
type shortage struct {
	room int64
	seen time.Time
}

// ownShortage is the room that this server has lately found, or 0.
func (n *node) ownShortage() int64 {
	if s := n.shortage.Load(); s != nil && time.Since(s.seen) < shortageLasts {
		return max(s.room, smallestShortage)
	}
	return 0
}

// room is how many bytes the stream can hold now, as far as any server knows.
func (n *node) room() int64 {
	room := min(orUnlimited(n.maxBytes.Load()), orUnlimited(n.ownShortage()))
	return min(room, n.peers.shortage())
}

func orUnlimited(bytes int64) int64 {
	if bytes <= 0 {
		return unlimited
	}
	return bytes
}

// A roomCheck keeps from the leader an enqueue that the stream could not hold.
// The leader could give up such a batch only by ending its term.
type roomCheck struct {
	backend.Backend
	node *node
}

func (c roomCheck) Do(ctx context.Context, call backend.Call) error {
	enqueue, isEnqueue := call.(*backend.Enqueue)
	if !isEnqueue {
		return c.Backend.Do(ctx, call)
	}
	size := enqueueBytes(enqueue)
	maxBytes := orUnlimited(c.node.maxBytes.Load())
	room := c.node.room()
	switch {
	case size > maxBytes/2:
		return errs.Invalid("these jobs take %d bytes, and one batch may fill half of the NATS stream %s, which holds %d; "+
			"enqueue fewer at a time, or raise the stream's max_bytes", size, c.node.stream.name(), maxBytes)
	case size > room/2:
		return fmt.Errorf("%w: these jobs take %d bytes, and NATS now has room for batches of %d; "+
			"enqueue fewer at a time, or free storage in NATS", errs.ErrUnavailable, size, room/2)
	case room < minStreamBytes && size > room/256:
		// The leader would commit concurrent calls as one batch, which so small a stream may not hold.
		select {
		case c.node.largeEnqueue <- struct{}{}:
			defer func() { <-c.node.largeEnqueue }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return c.Backend.Do(ctx, call)
}

// enqueueBytes estimates what the call adds to the stream.
func enqueueBytes(call *backend.Enqueue) (size int64) {
	for i := range call.Jobs {
		job := &call.Jobs[i]
		size += int64(job.Size() + len(job.Task) + len(job.Queue) + len(job.Key) + len(job.Unique) + len(job.Idempotent) + jobOverhead)
	}
	return size
}
