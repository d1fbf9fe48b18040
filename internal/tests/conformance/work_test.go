package conformance_test

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

type rawJob = worker.Job[json.RawMessage]

var errBoom = errors.New("boom")

func succeed(context.Context, *rawJob) error { return nil }

func returning(err error) worker.Handler {
	return func(context.Context, *rawJob) error { return err }
}

// newWorker returns a worker that has no grace, and that waits for its cancelled
// handlers however slow the machine is.
func (q *rig) newWorker(options ...worker.Option) *worker.Worker {
	defaults := []worker.Option{worker.Name("w"), worker.Grace(0), worker.StopTimeout(hangAfter)}
	return worker.New(q.Queue, append(defaults, options...)...)
}

func (q *rig) workerFor(task string, handler worker.Handler, options ...worker.Option) *worker.Worker {
	w := q.newWorker(options...)
	handle(w, task, handler)
	return w
}

func handle(w *worker.Worker, task string, handler worker.Handler) {
	worker.Handle(w, queue.NewTask[json.RawMessage](task), handler)
}

func (q *rig) runOnce(w *worker.Worker) bool {
	q.t.Helper()
	ran, err := w.RunOnce(q.ctx)
	q.ok(err)
	return ran
}

func (q *rig) drain(w *worker.Worker) {
	q.t.Helper()
	q.ok(w.Drain(q.ctx))
}

// start runs w until stop, which waits for Run to return, or until the test ends.
func (q *rig) start(w *worker.Worker) (stop func()) {
	ctx, cancel := context.WithCancel(q.ctx)
	ended := make(chan error, 1)
	go func() { ended <- w.Run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			q.t.Errorf("Run: %v", err)
		}
	})
	q.t.Cleanup(stop)
	return stop
}

// awaitWorkers polls, because a worker's arrival is no event.
func (q *rig) awaitWorkers(n int) {
	q.t.Helper()
	for len(q.workers()) != n {
		time.Sleep(time.Millisecond)
	}
}

// A gate is a handler that tells of each start and of its context's end, and
// returns only what the test gives it.
type gate struct {
	started chan int64
	stopped chan error
	outcome chan error
}

func (q *rig) startGate(task string, options ...worker.Option) (_ *gate, stop func()) {
	g := &gate{make(chan int64, 100), make(chan error, 100), make(chan error, 100)}
	stop = q.start(q.workerFor(task, g.handle, options...))
	q.t.Cleanup(func() { close(g.outcome) })
	return g, stop
}

func (g *gate) handle(ctx context.Context, job *rawJob) error {
	defer context.AfterFunc(ctx, func() { g.stopped <- context.Cause(ctx) })()
	g.started <- job.ID
	return <-g.outcome
}
