// Package worker runs the jobs of a queue.
//
// A job runs at least once, and never twice at the same time: it does not start
// again until its handler has returned or its process has died.
package worker

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
)

// The settings of a worker that names none.
const (
	DefaultConcurrency = 16
	DefaultGrace       = 25 * time.Second
	DefaultStopTimeout = 500 * time.Millisecond
)

// MaxConcurrency is the highest [Concurrency].
const MaxConcurrency = backend.MaxConcurrency

// A Worker runs jobs with the handlers that [Handle] has given it.
type Worker struct {
	queue       *queue.Queue
	name        string
	queues      []string
	concurrency int
	grace       time.Duration
	stopTimeout time.Duration
	middleware  []Middleware

	outcomeHooks  []func(Outcome)
	attrReplacers []func(groups []string, a slog.Attr) slog.Attr

	registering sync.Mutex
	handlers    map[string]Handler
	registry    atomic.Pointer[registry] // a copy of handlers, or nil after a change

	endGrace   func()
	graceEnded <-chan struct{}
}

// An Option is a setting of a worker. One that is out of range makes Run,
// RunOnce and Drain fail with [queue.ErrInvalid].
type Option func(*Worker)

// Concurrency is the most jobs that run at once. The default is 16.
func Concurrency(n int) Option { return func(w *Worker) { w.concurrency = n } }

// Queues limits the worker to the named queues, and those of other Queues options.
// The default is all of them.
func Queues(names ...string) Option {
	return func(w *Worker) {
		for _, name := range names {
			if !slices.Contains(w.queues, name) {
				w.queues = append(w.queues, name)
			}
		}
	}
}

// Name is what jobs' histories call the worker. The default is host:pid.
func Name(name string) Option { return func(w *Worker) { w.name = name } }

// Grace is how long running jobs may go on once the worker is told to stop.
// The default is 25 seconds.
func Grace(d time.Duration) Option { return func(w *Worker) { w.grace = d } }

// StopTimeout is how long a handler has to return once its context is cancelled.
// After that its stack is added to the job's history, and a stopping worker no
// longer waits for it. The default is half a second.
func StopTimeout(d time.Duration) Option { return func(w *Worker) { w.stopTimeout = d } }

// Use wraps every handler in middleware, the first given outermost.
func Use(middleware ...Middleware) Option {
	return func(w *Worker) { w.middleware = append(w.middleware, middleware...) }
}

// New returns a worker for q that has no handlers yet.
func New(q *queue.Queue, options ...Option) *Worker {
	host, _ := os.Hostname() // Without one, the process id still tells workers apart.
	graceEnded, endGrace := context.WithCancel(context.Background())
	w := &Worker{
		queue: q, name: fmt.Sprintf("%.200s:%d", host, os.Getpid()),
		concurrency: DefaultConcurrency, grace: DefaultGrace, stopTimeout: DefaultStopTimeout,
		handlers: map[string]Handler{}, endGrace: endGrace, graceEnded: graceEnded.Done(),
	}
	for _, option := range options {
		option(w)
	}
	return w
}

// Run runs jobs until ctx ends. It then stops claiming, gives running jobs the
// [Grace] to finish, cancels their contexts with [ErrShutdown], and returns nil.
// A job that is interrupted so is queued again and keeps its attempt.
//
// A handler's error belongs to its job and is never returned. Run fails only if
// the worker cannot go on, as when the queue is closed, or had to stop with an
// outcome that the queue could not store.
func (w *Worker) Run(ctx context.Context) error {
	_, err := w.serve(ctx, untilStopped)
	return err
}

// RunOnce runs the next due job, and reports whether there was one. If ctx ends
// first, it stops as [Worker.Run] does.
func (w *Worker) RunOnce(ctx context.Context) (bool, error) {
	started, err := w.serve(ctx, oneJob)
	if started == 0 && err == nil {
		err = ctx.Err()
	}
	return started > 0, err
}

// Drain runs jobs until none that it could take is due, and none is running here.
// It waits out rate limits, and the lease on jobs that were running in a restored
// copy, but not pauses, nor keys that other workers hold.
// If ctx ends first, it stops as [Worker.Run] does and returns the context's error.
func (w *Worker) Drain(ctx context.Context) error {
	if _, err := w.serve(ctx, untilEmpty); err != nil {
		return err
	}
	return ctx.Err()
}

// EndGrace cuts the [Grace] to nothing, for a shutdown that is under way and any
// later one. It suits a second interrupt signal.
func (w *Worker) EndGrace() { w.endGrace() }

func (w *Worker) handle() *backend.Handle { return backend.HandleOf(w.queue) }

// fakeClock is the clock of a test's queue, or nil.
func (w *Worker) fakeClock() *clockwork.FakeClock {
	fake, _ := w.handle().Config.Clock.(*clockwork.FakeClock)
	return fake
}
