package server

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
	"github.com/rewindq/rewindq/queue"
)

const (
	maxHeaderBytes = 64 << 10
	idleTimeout    = 2 * time.Minute
	stopGrace      = 5 * time.Second
)

// Serve answers on listener until ctx ends, and closes connections that are idle or
// slow with their headers. For HTTPS, wrap the listener with [crypto/tls.NewListener].
//
// At the end it tells waiting callers to try again, gives other requests five
// seconds to finish, closes the listener and all connections, and returns nil.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	return serve(ctx, listener, httpServer(handler))
}

func httpServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: clientPatience,
		IdleTimeout:       idleTimeout,
		ErrorLog:          slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
}

func serve(ctx context.Context, listener net.Listener, s *http.Server) error {
	s.BaseContext = func(net.Listener) context.Context {
		return context.WithValue(context.WithoutCancel(ctx), servingKey{}, ctx)
	}
	defer s.Close() // A caller whose reply this cuts off sends its call again.
	failed := make(chan error, 1)
	go func() { failed <- s.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	_ = s.Shutdown(grace)
	<-failed // Only now is the listener sure to be closed.
	return nil
}

// servingKey leads from a request's context to one that ends when its server begins to stop.
type servingKey struct{}

var errStopping = projection.Refuse(queue.ErrClosed, "the server is stopping; try again")

// stoppable returns a view of q whose waiting calls do not hold up a stop.
func stoppable(q *queue.Queue) *queue.Queue {
	return through(q, func(ctx context.Context, call backend.Call) error {
		serving, served := ctx.Value(servingKey{}).(context.Context)
		if waiter, waits := call.(backend.Waiter); !served || !waits || *waiter.Patience() == 0 {
			return do(ctx, q, call)
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(serving, cancel)()
		err := do(ctx, q, call)
		if err != nil && serving.Err() != nil {
			return errStopping
		}
		return err
	})
}
