package share

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"sync/atomic"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/wire"
)

// A guest sends its calls to one owner, and never to its successor. An owner drops
// an exchange that a later one has overtaken only if it has seen the later one.
type guest struct {
	*wire.Client
	socketPath string
	socket     fs.FileInfo
	idle       net.Conn     // carries nothing, and ends when the owner does
	ownerPID   atomic.Int64 // only for messages; 0 if unknown
}

var errNewSocket = errors.New("the socket was replaced")

// connectToOwner connects to the owner. It asks nothing yet, so that a worker can start
// while the owner is frozen, and keep trying.
func (l *link) connectToOwner(ctx context.Context) (*route, error) {
	g := &guest{socketPath: socketPath(l.config.Path)}
	if err := g.findOwner(ctx); err != nil {
		return nil, fmt.Errorf("%w and does not answer on %s (%s)", errUnreachable, g.socketPath, dialReason(err))
	}
	g.Client = wire.NewClient(g.connect, &l.queueID)
	r := &route{Backend: g, remote: true}
	if l.takesOver() {
		r.ended = func() { _, _ = io.Copy(io.Discard, g.idle) }
	}
	return r, nil
}

func (g *guest) findOwner(ctx context.Context) (err error) {
	g.socket, err = os.Stat(g.socketPath)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, attachTimeout)
	defer cancel()
	g.idle, err = g.connect(ctx)
	return err
}

func (g *guest) Close() error { return errors.Join(g.Client.Close(), g.idle.Close()) }

func (g *guest) connect(ctx context.Context) (net.Conn, error) {
	conn, err := dial(ctx, g.socketPath)
	if err != nil {
		return nil, err
	}
	// The time counts too, because a new socket can get the old one's inode.
	if now, err := os.Stat(g.socketPath); err != nil || !os.SameFile(now, g.socket) || !now.ModTime().Equal(g.socket.ModTime()) {
		return nil, errors.Join(errNewSocket, conn.Close())
	}
	g.ownerPID.Store(int64(peerPID(conn)))
	return conn, nil
}

func dialReason(err error) string {
	if opErr, ok := errors.AsType[*net.OpError](err); ok {
		err = opErr.Err
	}
	return files.Reason(err).Error()
}

func (g *guest) Do(ctx context.Context, call backend.Call) error {
	err := g.Client.Do(ctx, call)
	if !errors.Is(err, wire.ErrSilent) {
		return err
	}
	who := "a process whose id is not visible from here"
	if pid := g.ownerPID.Load(); pid != 0 {
		who = fmt.Sprint("pid ", pid)
	}
	return fmt.Errorf("%w: its owner, %s, has not answered for %s; it may be stopped or in a debugger: resume it or end it",
		errs.ErrUnavailable, who, wire.SilenceLimit)
}
