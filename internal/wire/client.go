package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"sync/atomic"

	"github.com/go-json-experiment/json"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/buildinfo"
	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
)

var (
	// ErrGone means that the connection failed. The call may have been carried out.
	ErrGone = errors.New("the connection to the queue failed")
	// ErrSilent means that the server gave no sign of life for [SilenceLimit].
	ErrSilent = errors.New("the server is silent")
)

// A Client is a [backend.Backend] that asks a [Server].
type Client struct {
	transport *http.Transport
	base      string // of its URLs
	token     string
	overTCP   bool
	queueID   *atomic.Pointer[string]
	watchdog  watchdog
	merger    merger
	reads     readSlots
	uploads   *limits.Budget
}

// NewClient returns a client that connects with dial. It sets queueID from its
// first reply, and once that is set, no other queue will answer it.
func NewClient(dial func(context.Context) (net.Conn, error), queueID *atomic.Pointer[string]) *Client {
	c := &Client{queueID: queueID, base: "http://rewindq", transport: &http.Transport{
		DialContext:         func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		MaxIdleConnsPerHost: 64,
		DisableCompression:  true,
		WriteBufferSize:     64 << 10,
		ReadBufferSize:      64 << 10,
	}}
	c.watchdog.start(func(ctx context.Context) { _, _ = c.roundTrip(ctx, pingName, nil) })
	c.reads = newReadSlots()
	c.uploads = limits.NewBudgets().Large
	c.merger.post = c.postRepeatable
	return c
}

// Do implements [backend.Backend].
func (c *Client) Do(ctx context.Context, call backend.Call) error {
	if get, ok := call.(*backend.Get); ok {
		return c.reads.get(ctx, get, c.do)
	}
	return c.do(ctx, call)
}

func (c *Client) do(ctx context.Context, call backend.Call) error {
	body, err := json.Marshal(call, verbatim)
	if err != nil {
		return errs.Invalid("the request cannot be sent: %v", err)
	}
	var reply []byte
	switch name := calls.Of(call).Name; call := call.(type) {
	case backend.Write:
		reply, err = c.merger.write(ctx, name, body)
	case *backend.Exchange:
		if call.Wait == 0 {
			reply, err = c.postRepeatable(ctx, name, body)
			break
		}
		// A worker gives up on waiting exchanges all the time. Its next one ends the
		// last, which is cheaper than to close the connection.
		sent := newPendingCall(name, body)
		go c.merger.sendAlone(sent)
		reply, err = sent.wait(ctx)
	default:
		reply, err = c.post(ctx, name, body)
	}
	if err != nil {
		return err
	}
	return decodeReply(reply, call.Answer())
}

func decodeReply(reply []byte, into any) error {
	if err := json.Unmarshal(reply, into, verbatim); err != nil {
		return fmt.Errorf("the queue's owner sent a malformed reply: %w", err)
	}
	return nil
}

// post is one request under the watchdog.
func (c *Client) post(ctx context.Context, name string, body []byte) ([]byte, error) {
	watched, done := c.watchdog.watch(ctx)
	defer done()
	reply, err := c.roundTrip(watched, name, body)
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil && watched.Err() != nil {
		return nil, context.Cause(watched)
	}
	return reply, err
}

func (c *Client) roundTrip(ctx context.Context, name string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.base+prefix+name, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set(versionHeader, buildinfo.Rewindq())
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	if id := c.queueID.Load(); id != nil {
		request.Header.Set(queueHeader, *id)
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, transportError(err)
	}
	defer response.Body.Close()
	// Only a queue's answer to a call can be large. Whatever else is at the URL may never end.
	limit := int64(math.MaxInt64)
	if name == pingName || response.StatusCode != http.StatusOK {
		limit = 1 << 20
	}
	var reply bytes.Buffer
	reply.Grow(int(min(max(response.ContentLength, 0), limit, 64<<20)) + bytes.MinRead)
	if _, err := reply.ReadFrom(io.LimitReader(response.Body, limit)); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrGone, err)
	}
	c.watchdog.gotReply()
	if id := response.Header.Get(queueHeader); id != "" {
		c.queueID.CompareAndSwap(nil, &id)
	}
	if response.StatusCode == http.StatusOK {
		return reply.Bytes(), nil
	}
	var failure Failure
	if decodeReply(reply.Bytes(), &failure) != nil || failure.Error == nil {
		return nil, statusError(response)
	}
	return nil, failure.Error.err()
}

// Close ends the calls in progress with [errs.ErrClosed].
func (c *Client) Close() error {
	c.watchdog.stop()
	c.transport.CloseIdleConnections()
	return nil
}
