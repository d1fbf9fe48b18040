package wire

import (
	"context"
	"sync"
	"time"

	"github.com/rewindq/rewindq/internal/errs"
)

// SilenceLimit is how long a server may give no sign of life before calls to it fail.
const SilenceLimit = 10 * time.Second

const (
	tick = 500 * time.Millisecond
	// pingAfter is longer than longestWait, so that an idle worker causes no pings.
	pingAfter = 5 * time.Second
)

// The watchdog tells a frozen server from a slow call: a server that is working
// on a long call still answers pings.
type watchdog struct {
	ping func(context.Context)

	mu      sync.Mutex
	calls   map[*context.CancelCauseFunc]bool
	ticking bool
	stopped bool
	// silence adds up ticks, not elapsed time, in case it is this process that was frozen.
	silence time.Duration
}

func (w *watchdog) start(ping func(context.Context)) {
	w.ping, w.calls = ping, map[*context.CancelCauseFunc]bool{}
}

// watch returns a context that also ends if the server falls silent or the client closes.
func (w *watchdog) watch(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls[&cancel] = true
	if w.stopped {
		cancel(errs.ErrClosed)
	} else if !w.ticking {
		w.ticking, w.silence = true, 0
		time.AfterFunc(tick, w.tick)
	}
	return ctx, func() {
		cancel(nil)
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.calls, &cancel)
	}
}

func (w *watchdog) gotReply() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.silence = 0
}

func (w *watchdog) tick() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.ticking = len(w.calls) > 0
	if !w.ticking {
		return
	}
	time.AfterFunc(tick, w.tick)
	w.silence += tick
	switch w.silence {
	case pingAfter:
		go func() {
			ctx, done := w.watch(context.Background())
			defer done()
			w.ping(ctx)
		}()
	case SilenceLimit:
		w.silence = 0
		w.cancelAll(ErrSilent)
	}
}

func (w *watchdog) stop() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.stopped = true
	w.cancelAll(errs.ErrClosed)
}

func (w *watchdog) cancelAll(cause error) {
	for cancel := range w.calls {
		(*cancel)(cause)
	}
}
