package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/engine"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/share"
	"github.com/rewindq/rewindq/internal/store"
)

// A node keeps one server's file: it follows, leads when it can, and follows again.
type node struct {
	Config
	config *backend.Config
	stream *stream
	peers  *peers
	disk   *diskWatch
	relay  backend.Backend // to whichever server leads

	engine atomic.Pointer[engine.Engine]
	term   atomic.Pointer[term] // nil unless it leads
	saved  atomic.Pointer[store.Membership]

	maxBytes     atomic.Int64 // the stream's limit as last seen; 0 or less for none
	shortage     atomic.Pointer[shortage]
	largeEnqueue chan struct{} // held by the one that is under way while room is short

	ctx       context.Context
	stop      func()
	closed    atomic.Bool
	ready     chan struct{} // closed once it has caught up with a leader
	markReady func()
	done      chan struct{}
	// These two are set before done is closed.
	failure, closeErr error
}

func newNode(conn *nats.Conn, c Config, config *backend.Config) *node {
	n := &node{Config: c, config: config, stream: &stream{conn: conn, cluster: c.Name}, ready: make(chan struct{}), done: make(chan struct{})}
	n.ctx, n.stop = context.WithCancel(context.Background())
	n.largeEnqueue = make(chan struct{}, 1)
	n.markReady = sync.OnceFunc(func() { close(n.ready) })
	n.disk = newDiskWatch(n.resignForHungDisk)
	config.Intercept = n.disk.around(config.Intercept)
	n.peers = newPeers()
	n.relay = share.Relay(config, n.findLeader)
	return n
}

func (n *node) start(ctx context.Context) error {
	if err := n.openFile(); err != nil {
		return err
	}
	err := n.enrol(ctx)
	if err == nil {
		_, err = n.stream.conn.Subscribe(n.stream.subject("beat"), n.handleHeartbeat)
	}
	if err != nil {
		return errors.Join(err, n.engine.Load().Close())
	}
	go n.runHeartbeats()
	go n.run()
	return nil
}

func (n *node) openFile() error {
	e, err := engine.OpenReplica(n.config)
	if err != nil {
		return err
	}
	m, err := e.Membership()
	if err != nil {
		return errors.Join(err, e.Close())
	}
	n.engine.Store(e)
	n.saved.Store(&m)
	return nil
}

// reopenFile drops the engine's memory, which may hold events that were never stored.
func (n *node) reopenFile() error {
	_ = n.engine.Load().Close() // Opening shows any fault that lasts.
	if n.Moved() {
		return errs.ErrMoved
	}
	return n.openFile()
}

func (n *node) run() {
	err := n.followAndLead()
	if n.Moved() {
		n.failure = errs.ErrMoved
	} else if n.ctx.Err() == nil {
		n.failure = err
	}
	n.stop()
	n.closeErr = n.engine.Load().Close()
	n.stream.conn.Close()
	close(n.done)
}

// followAndLead returns why the server must stop.
func (n *node) followAndLead() error {
	for {
		won, err := n.follow()
		if err != nil {
			return err
		}
		if err := n.lead(won); err != nil {
			return err
		}
	}
}

// leading returns the server's term, or nil if it has none that goes on.
func (n *node) leading() *term {
	if t := n.term.Load(); t != nil && t.ctx.Err() == nil {
		return t
	}
	return nil
}

// save records that the file holds the stream up to at.
func (n *node) save(at store.Position, copying bool) error {
	m := store.Membership{Cluster: n.Name, Stream: n.stream.origin.stream, Copying: copying, Position: at}
	if old := n.saved.Load(); old.Cluster != "" && old.Message == at.Message && old.Copying == copying {
		return nil
	}
	if err := n.engine.Load().SetMembership(m); err != nil {
		return fmt.Errorf("write to %s: %w", n.config.Path, err)
	}
	n.saved.Store(&m)
	return nil
}

// ID implements [share.Keeper].
func (n *node) ID() string { return n.stream.origin.queue }

// Moved implements [share.Keeper].
func (n *node) Moved() bool { return n.engine.Load().Moved() }

// Close implements [share.Keeper].
func (n *node) Close() error {
	n.closed.Store(true)
	n.stop()
	<-n.done
	return errors.Join(n.closeErr, n.relay.Close())
}
