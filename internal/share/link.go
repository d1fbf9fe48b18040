package share

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/calls"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/wire"
)

// maxRouteLosses ends a call that keeps losing its route, in case the call is the cause.
const maxRouteLosses = 1000

var errTooLate = errors.New("its reply was lost so long ago that sending it again could make it happen twice")

// A link is a [backend.Backend] that sends each call by whichever route leads to
// the queue now, and again by a new one if that route ends.
type link struct {
	config  *backend.Config
	queueID atomic.Pointer[string]
	current atomic.Pointer[route]
	// changing is held to find or drop a route. It is a channel so that waiting can be cancelled.
	changing chan struct{}
	// attaching is held while a route is being opened, which Close must not miss.
	attaching sync.Mutex
	borrowers int // calls that a read-only link may become the owner for; guarded by attaching
	closed    chan struct{}
	writing   sync.RWMutex // read-held by writes, which Close waits for
	close     func() error

	servers []*url.URL
	tried   int                                            // how many times a server was called; it picks the next
	find    func(context.Context) (backend.Backend, error) // set for a [Relay]
}

func newLink(config *backend.Config) *link {
	l := &link{config: config, changing: make(chan struct{}, 1), closed: make(chan struct{})}
	l.close = sync.OnceValue(l.closeOnce)
	return l
}

// A route is the link's own engine, a client of the owner, or a read-only engine.
type route struct {
	backend.Backend
	remote   bool
	ended    func()      // if not nil, it returns once the route is of no more use
	stale    func() bool // nil unless an answer can turn out not to count
	borrowed bool        // it is a read-only link's own engine
}

// Do implements [backend.Backend].
func (l *link) Do(ctx context.Context, call backend.Call) error {
	if l.config.ReadOnly && calls.Changes(call) {
		return errs.ErrReadOnly
	}
	write, isWrite := call.(backend.Write)
	if isWrite {
		l.writing.RLock()
		defer l.writing.RUnlock()
	}
	var sent time.Time // when a write first left this process
	var failing time.Time
	losses := routeLosses{link: l}
	defer losses.end()
	for {
		r, err := l.route(ctx)
		if err == nil && r.remote {
			err = backend.Check(call, l.config.Now()) // JSON would hide some faults.
		}
		if err != nil {
			return unknownIfSent(sent, err)
		}
		// Finding the route can take any time, because this process may have been suspended.
		if !sent.IsZero() && l.config.Now().Sub(sent) > limits.RequestMemory/2 {
			return unknownIfSent(sent, errTooLate)
		}
		if isWrite && r.remote && sent.IsZero() {
			sent, *write.RequestID() = l.config.Now(), cmp.Or(*write.RequestID(), newRequestID())
		}
		if batch, ok := call.(*backend.Batch); ok && r.remote {
			return l.forward(ctx, batch)
		}
		err = r.do(ctx, call)
		ended := errors.Is(err, errs.ErrClosed) || errors.Is(err, wire.ErrGone) || errors.Is(err, errOvertaken)
		switch {
		case ended && losses.count == maxRouteLosses:
			return unknownIfSent(sent, fmt.Errorf("%w: %s, %d times in a row", errs.ErrUnavailable, err.Error(), losses.count))
		case ended:
			losses.add(call)
			l.drop(r)
		case err != nil && l.failsOver(ctx, err, &failing):
			l.drop(r)
			time.Sleep(failoverPause)
		case err != nil && (errors.Is(err, errs.ErrUnavailable) || errors.Is(err, ctx.Err())):
			return unknownIfSent(sent, err)
		default:
			return err
		}
	}
}

func unknownIfSent(sent time.Time, err error) error {
	if sent.IsZero() || errors.Is(err, errs.ErrOutcomeUnknown) {
		return err
	}
	return fmt.Errorf("%w: %w", errs.ErrOutcomeUnknown, err)
}

var (
	requestPrefix = rand.Text()[:10]
	requestCount  atomic.Uint64
)

// newRequestID returns ids that rise, so that the owner's index of them only appends.
func newRequestID() string { return fmt.Sprintf("%s%08x", requestPrefix, requestCount.Add(1)) }

// route returns the current route, finding one if there is none.
func (l *link) route(ctx context.Context) (*route, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if r := l.current.Load(); r != nil {
		return r, nil
	}
	asked := time.Now()
	select {
	case l.changing <- struct{}{}:
		defer func() { <-l.changing }()
	case <-l.closed:
		return nil, errs.ErrClosed
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if r := l.current.Load(); r != nil {
		return r, nil
	}
	return l.attach(ctx, asked)
}

// drop closes a route that has ended, unless another caller already has.
func (l *link) drop(r *route) {
	if !l.current.CompareAndSwap(r, nil) {
		return
	}
	_ = r.Close() // The next route will show any fault that lasts.
	if l.takesOver() {
		go l.reattach()
	}
}

// A Yielder can give up the file, and hold back all calls until resume is called.
type Yielder interface {
	Yield() (resume func())
}

// Yield implements [Yielder].
func (l *link) Yield() (resume func()) {
	select {
	case l.changing <- struct{}{}:
	case <-l.closed:
		return func() {}
	}
	if r := l.current.Load(); r != nil {
		l.drop(r)
	}
	return sync.OnceFunc(func() { <-l.changing })
}

// Close implements [backend.Backend].
func (l *link) Close() error { return l.close() }

func (l *link) closeOnce() error {
	close(l.closed)
	l.writing.Lock()
	defer l.writing.Unlock()
	l.attaching.Lock()
	defer l.attaching.Unlock()
	if r := l.current.Swap(nil); r != nil {
		return r.Close()
	}
	return nil
}
