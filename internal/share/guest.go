package share

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync/atomic"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/files"
	"github.com/rewindq/rewindq/internal/wire"
)

// A guest sends its calls to the owner.
type guest struct {
	*wire.Client
	ownerPID atomic.Int64 // only for messages; 0 if unknown
}

// visit connects to the owner. It asks nothing yet, so that a worker can start
// while the owner is frozen, and keep trying.
func (l *link) visit(ctx context.Context) (*route, error) {
	g, socket := &guest{}, socketPath(l.config.Path)
	connect := func(ctx context.Context) (net.Conn, error) {
		conn, err := dial(ctx, socket)
		if err == nil {
			g.ownerPID.Store(int64(peerPID(conn)))
		}
		return conn, err
	}
	ctx, cancel := context.WithTimeout(ctx, attachTimeout)
	defer cancel()
	conn, err := connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w and does not answer on %s (%s)", errNoWay, socket, dialReason(err))
	}
	_ = conn.Close() // It only showed that someone listens.
	g.Client = wire.NewClient(connect, &l.queueID)
	return &route{Backend: g, remote: true}, nil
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
		backend.ErrUnavailable, who, wire.SilenceLimit)
}
