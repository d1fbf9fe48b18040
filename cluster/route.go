package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/presence"
	"github.com/rewindq/rewindq/internal/wire"
)

// leaderlessBeats is how long calls wait for a leader. After that they fail at
// once, so that clients leave a server that is cut off.
const leaderlessBeats = 2 * silentBeats

var (
	errNoLeader = fmt.Errorf("%w: this server hears no leader of its cluster; check NATS and the other servers", errs.ErrUnavailable)
	errStopped  = fmt.Errorf("%w: this server has stopped", errs.ErrUnavailable)
	// A leader on another machine cannot see such a worker's lock, and the worker keeps no lease.
	errLocalWorker = errs.Invalid("a worker of a cluster must open the servers' URLs, such as http://a:7766,http://b:7766, " +
		"and not a server's file; otherwise its jobs could run twice at once")
)

// Do implements [share.Keeper].
func (n *node) Do(ctx context.Context, call backend.Call) error {
	if n.closed.Load() {
		return errs.ErrClosed
	}
	return n.disk.unlessHung(ctx, calls.Changes(call), func(ctx context.Context) error { return n.route(ctx, call) })
}

// route sends all calls to the leader, but those about this server's own file.
func (n *node) route(ctx context.Context, call backend.Call) (err error) {
	switch c := call.(type) {
	case *backend.Verify, *backend.Rewrite:
		n.disk.maintenance.Add(1)
		defer n.disk.maintenance.Add(-1)
		n.awaitLeadersHead(ctx)
		err = n.engine.Load().Do(ctx, call)
		if errors.Is(err, errs.ErrClosed) {
			return fmt.Errorf("%w: the server stopped or lost the lead meanwhile; try again", errs.ErrUnavailable)
		}
		return err
	case *backend.Exchange:
		if backend.CheckWorkerID(c.Worker.ID) != nil {
			break
		}
		if status, _ := presence.Probe(n.config.Path, c.Worker.ID); status == presence.Alive {
			return errLocalWorker
		}
	}
	err = n.relay.Do(ctx, call)
	if stats, ok := call.(*backend.Stats); ok && err == nil && stats.At == nil {
		if size, err := n.engine.Load().FileBytes(); err == nil { // It fails only while the file is being reopened.
			stats.Reply.FileBytes = size
		}
	}
	return err
}

// awaitLeadersHead lets the file take in all that has been acknowledged, such as a
// pruning just before a compaction. Without a leader, the file is taken as it is.
func (n *node) awaitLeadersHead(ctx context.Context) {
	var stats backend.Stats
	for err := n.relay.Do(ctx, &stats); err == nil && n.ctx.Err() == nil; err = sleep(ctx, 20*time.Millisecond) {
		if last, err := n.engine.Load().Last(); err != nil || last.Seq >= stats.Reply.Seq {
			return
		}
	}
}

func (n *node) findLeader(ctx context.Context) (backend.Backend, error) {
	for n.ctx.Err() == nil {
		if t := n.leading(); t != nil {
			return roomCheck{t, n}, nil
		}
		switch s := n.peers.snapshot(); {
		case s.leader != nil:
			return roomCheck{n.callLeader(s.leader), n}, nil
		case s.sinceLeader > leaderlessBeats:
			if n.ownShortage() > 0 {
				return nil, fmt.Errorf("%w: no server leads: %w", errs.ErrUnavailable, errFull)
			}
			return nil, errNoLeader
		}
		if err := sleep(ctx, 10*time.Millisecond); err != nil {
			return nil, ctx.Err()
		}
	}
	return nil, errStopped
}

// A leaderClient ends its calls when its leader's term, or this server, ends.
type leaderClient struct {
	*wire.Client
	stop func()
}

func (n *node) callLeader(l *leader) backend.Backend {
	var queueID atomic.Pointer[string]
	client := wire.NewClient(func(ctx context.Context) (net.Conn, error) {
		conn, err := dialTunnel(ctx, n.stream, l.Term)
		if err != nil {
			_ = sleep(ctx, 50*time.Millisecond) // The call comes straight back, until the leader is given up.
		}
		return conn, err
	}, &queueID)
	ctx, stop := context.WithCancel(n.ctx)
	go func() {
		select {
		case <-l.ctx.Done():
		case <-ctx.Done():
		}
		_ = client.Close() // It holds only connections.
	}()
	return leaderClient{client, stop}
}

func (c leaderClient) Do(ctx context.Context, call backend.Call) error {
	err := c.Client.Do(ctx, call)
	if errors.Is(err, wire.ErrSilent) {
		return errNoLeader
	}
	return err
}

func (c leaderClient) Close() error {
	c.stop()
	return nil
}
