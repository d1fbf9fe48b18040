package server

import (
	"context"
	"net"
	"net/http"
	"time"
)

// Patience shortens the time that a client has for each stride of a body or a reply.
func Patience(d time.Duration) Option { return func(c *config) { c.timeout = d } }

// ServeImpatiently is [Serve] with about half a second for headers and for idling.
func ServeImpatiently(ctx context.Context, listener net.Listener, handler http.Handler) error {
	s := httpServer(handler)
	s.ReadHeaderTimeout, s.ReadTimeout, s.IdleTimeout = s.ReadHeaderTimeout/20, s.ReadTimeout/20, s.IdleTimeout/200
	return serve(ctx, listener, s)
}

// PassUntil is the value of a token's cookie that ends at the given time.
func PassUntil(token string, ends time.Time) string { return newKey(token, nil).pass(ends.Unix()) }
