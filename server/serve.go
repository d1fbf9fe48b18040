package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/rewindq/rewindq/internal/wire"
)

const (
	// clientTimeout is how long a client may take over its headers, and over each stride of a body or a reply.
	clientTimeout  = wire.ClientTimeout
	maxHeaderBytes = 64 << 10
	idleTimeout    = 2 * time.Minute
	// stopGrace is shorter than the time for which a client looks for a server that has gone.
	stopGrace = 3 * time.Second
)

// Serve answers on listener until ctx ends, and closes connections that are idle or
// slow with their headers. A handler of your own has ten seconds to read its request.
// For HTTPS, wrap the listener with [crypto/tls.NewListener].
//
// At the end it tells waiting callers to try again, gives other requests three
// seconds to finish, closes the listener and all connections, and returns nil.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	return serve(ctx, listener, httpServer(handler))
}

func httpServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler:           handler,
		MaxHeaderBytes:    maxHeaderBytes,
		ReadHeaderTimeout: clientTimeout,
		// net/http answers some requests itself, and would wait for ever for their
		// bodies. Our own handlers move this deadline as a body arrives.
		ReadTimeout: clientTimeout,
		IdleTimeout: idleTimeout,
		ErrorLog:    slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
	}
}

func serve(ctx context.Context, listener net.Listener, s *http.Server) error {
	s.BaseContext = func(net.Listener) context.Context {
		return context.WithValue(context.WithoutCancel(ctx), servingKey{}, ctx)
	}
	closeUnusedAtShutdown(s)
	defer s.Close() // A caller whose reply this cuts off sends its call again.
	ended := make(chan error, 1)
	go func() { ended <- s.Serve(listener) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopGrace)
	defer cancel()
	_ = s.Shutdown(grace) // Close sees to whatever outlasts the grace.
	if err := <-ended; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// closeUnusedAtShutdown keeps the spare connections that browsers and Go clients open
// from holding up a stop. Shutdown would wait for their first request.
func closeUnusedAtShutdown(s *http.Server) {
	var unused sync.Map
	s.ConnState = func(conn net.Conn, state http.ConnState) {
		if state == http.StateNew {
			unused.Store(conn, nil)
		} else {
			unused.Delete(conn)
		}
	}
	s.RegisterOnShutdown(func() {
		for conn := range unused.Range {
			conn.(net.Conn).Close()
		}
	})
}
