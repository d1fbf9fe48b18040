package wire

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rewindq/rewindq/internal/errs"
)

// NewRemoteClient is [NewClient] for a server that is reached over TCP. The token
// goes to that server alone: no redirect is followed, and no proxy of the environment used.
func NewRemoteClient(server *url.URL, token string, queueID *atomic.Pointer[string]) *Client {
	c := NewClient(nil, queueID)
	c.base, c.token, c.overTCP = strings.TrimSuffix(server.String(), "/"), token, true
	c.transport.DialContext = (&net.Dialer{Timeout: SilenceLimit, KeepAlive: 5 * time.Second}).DialContext
	c.transport.TLSHandshakeTimeout = SilenceLimit // A handshake outlives the request that began it.
	c.transport.IdleConnTimeout = 30 * time.Second
	return c
}

// Ping returns nil if the server answers, and accepts the token.
func (c *Client) Ping(ctx context.Context) error {
	reply, err := c.post(ctx, pingName, nil)
	if errors.Is(err, errs.ErrNotFound) || err == nil && strings.TrimSpace(string(reply)) != "{}" {
		return errors.New("what answers at that URL is not a rewindq server; check its port and path")
	}
	return err
}

// postRepeatable posts a call that can safely be sent again. One connection can
// stall while pings on others succeed, so over TCP it gives up on that connection.
func (c *Client) postRepeatable(parent context.Context, name string, body []byte) ([]byte, error) {
	if !c.overTCP {
		return c.post(parent, name, body)
	}
	if len(body) > smallBody && name != exchangeName {
		release, err := c.awaitUpload(parent, len(body))
		if err != nil {
			return nil, err
		}
		defer release()
	}
	const slowestLink = 256 << 10 // bytes a second
	timeout := SilenceLimit + pingAfter + time.Duration(len(body)/slowestLink)*time.Second
	ctx, cancel := context.WithCancel(parent)
	defer cancel()
	timer := time.AfterFunc(timeout, cancel)
	defer timer.Stop()
	// Once the reply has begun, it may take as long as its size needs.
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotFirstResponseByte: func() { timer.Reset(10 * timeout) }})
	reply, err := c.post(ctx, name, body)
	if errors.Is(err, context.Canceled) && ctx.Err() != nil && parent.Err() == nil {
		return nil, fmt.Errorf("%w: no reply within %s", ErrGone, timeout)
	}
	return reply, err
}

// awaitUpload has a large body wait for the client's others here, and not at the server.
// There its time could run out, and to connect again would cut off the upload that it waited for.
func (c *Client) awaitUpload(ctx context.Context, size int) (release func(), err error) {
	watched, done := c.watchdog.watch(ctx)
	defer done()
	release, err = c.uploads.Take(watched, int64(size))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), context.Cause(watched), err)
	}
	return release, nil
}

// transportError keeps a fault that no new connection would mend from being tried again.
func transportError(err error) error {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if _, notTLS := errors.AsType[tls.RecordHeaderError](err); untrusted || notTLS {
		return err
	}
	return fmt.Errorf("%w: %w", ErrGone, err)
}

// statusError explains a response that is not from a queue. A proxy sends one while its server restarts.
func statusError(response *http.Response) error {
	switch response.StatusCode {
	case http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return fmt.Errorf("%w: %s", ErrGone, http.StatusText(response.StatusCode))
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return fmt.Errorf("the server redirects to %.200q, where the token is not sent; if the queue is there, use that URL", response.Header.Get("Location"))
	case http.StatusRequestEntityTooLarge:
		return errs.Invalid("the request is too large for a proxy in front of the server; split it, or raise the proxy's limit")
	}
	return fmt.Errorf("the server answered %d %s, and not as a rewindq server does", response.StatusCode, http.StatusText(response.StatusCode))
}
