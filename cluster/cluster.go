// Package cluster lets a queue outlive its machine. Several servers share one
// NATS JetStream stream, and each keeps the whole queue in a file of its own.
//
// One server leads: it stores each batch of events in the stream, and then in its
// file. The others copy the stream, and pass their calls on to the leader. A batch
// is stored only if the stream still ends where the leader left it, so a deposed
// leader cannot write. Who leads, and what is stored, is decided by JetStream alone.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/nats-io/nats.go"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/share"
	"github.com/rewindq/rewindq/queue"
)

// ErrDiverged means that the stream and a server's file do not tell the same
// history: a batch was lost or altered, or one of them belongs to another queue.
var ErrDiverged = errors.New("the cluster's stream and this server's file disagree")

// Config says which cluster to join. Only NATS is required.
type Config struct {
	// NATS is the URL of a NATS server, or several with commas.
	NATS string
	// Options give credentials and TLS settings.
	Options []nats.Option
	// Name tells apart the clusters that share one NATS. The default is "default".
	Name string
	// Replicas is the number of NATS servers that store each batch. The default is 3.
	Replicas int
	// KeepBytes is how much of the stream is kept for a server that is away. One that
	// misses more copies from the leader. The default is 256 MiB. A stream
	// that NATS limits keeps at most a quarter of its limit.
	KeepBytes int64
}

// The name becomes part of a stream's name, and of subjects.
var validName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func (c *Config) complete() error {
	c.Name = cmp.Or(c.Name, "default")
	c.Replicas = cmp.Or(c.Replicas, 3)
	c.KeepBytes = cmp.Or(c.KeepBytes, 256<<20)
	switch {
	case !validName.MatchString(c.Name):
		return errs.Invalid("a cluster's name is 1 to 64 letters, digits, dashes and underscores, not %.70q", c.Name)
	case c.Replicas < 1 || c.Replicas > 5:
		return errs.Invalid("a stream has 1 to 5 replicas, not %d", c.Replicas)
	case c.KeepBytes < 0:
		return errs.Invalid("the bytes to keep are %d; they cannot be negative", c.KeepBytes)
	}
	return checkURLs(c.NATS)
}

// A Member is one server of a cluster.
type Member struct {
	node  *node
	queue *queue.Queue
}

// Join makes the file at path, which it creates if needed, a server of a cluster. It
// waits for NATS, and returns once the file has caught up and some server leads.
// The context bounds only that wait.
//
// The first server founds the cluster with all the history in its file. A later one
// needs a file that is new, empty, or from this cluster: no other is ever changed.
func Join(ctx context.Context, path string, c Config, options ...queue.OpenOption) (*Member, error) {
	if err := c.complete(); err != nil {
		return nil, err
	}
	config := backend.DefaultConfig()
	for _, option := range options {
		option(&config)
	}
	if config.ReadOnly {
		return nil, errs.Invalid("a server of a cluster cannot be read-only")
	}
	m, err := join(ctx, path, c, &config)
	if err != nil {
		return nil, fmt.Errorf("join the cluster %q with %s: %w", c.Name, share.Printable(path), err)
	}
	return m, nil
}

func join(ctx context.Context, path string, c Config, config *backend.Config) (*Member, error) {
	conn, err := connect(ctx, c, config)
	if err != nil {
		return nil, err
	}
	n := newNode(conn, c, config)
	owner, err := share.Host(path, config, func() (share.Keeper, error) { return n, n.start(ctx) })
	if err != nil {
		conn.Close()
		return nil, err
	}
	select {
	case <-n.ready:
		return &Member{n, backend.New[queue.Queue](owner, config)}, nil
	case <-n.done:
		err = n.failure
	case <-ctx.Done():
		err = ctx.Err()
	}
	return nil, errors.Join(err, owner.Close())
}

// Queue answers as the cluster does, whichever server leads. Closing it leaves the
// cluster, and hands over the lead. Workers must open the servers' URLs instead.
func (m *Member) Queue() *queue.Queue { return m.queue }

// Leads reports whether this server was the leader when it last looked.
func (m *Member) Leads() bool { return m.node.leading() != nil }

// Done is closed when the server has stopped: its queue was closed, or see [Member.Err].
func (m *Member) Done() <-chan struct{} { return m.node.done }

// Err says why the server has stopped by itself, or is nil. Its queue must still be closed.
func (m *Member) Err() error {
	select {
	case <-m.node.done:
		return m.node.failure
	default:
		return nil
	}
}
