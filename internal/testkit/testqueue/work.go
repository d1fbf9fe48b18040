package testqueue

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// A Job is what a [worker.Handler] is given.
type Job = worker.Job[json.RawMessage]

// Returning is a handler that only returns err.
func Returning(err error) worker.Handler {
	return func(context.Context, *Job) error { return err }
}

// Handle registers a handler by its task's name.
func Handle(w *worker.Worker, task string, handler worker.Handler) {
	worker.Handle(w, queue.NewTask[json.RawMessage](task), handler)
}

// NewWorker returns a worker named "w" that has no grace, and that waits for its
// cancelled handlers however slow the machine is.
func (q *Rig) NewWorker(options ...worker.Option) *worker.Worker {
	defaults := []worker.Option{worker.Name("w"), worker.Grace(0), worker.StopTimeout(expect.HangAfter)}
	return worker.New(q.Queue, append(defaults, options...)...)
}

// WorkerFor is [Rig.NewWorker] with one handler.
func (q *Rig) WorkerFor(task string, handler worker.Handler, options ...worker.Option) *worker.Worker {
	w := q.NewWorker(options...)
	Handle(w, task, handler)
	return w
}

// RunOnce reports whether w found a job to run.
func (q *Rig) RunOnce(w *worker.Worker) bool {
	q.T.Helper()
	ran, err := w.RunOnce(q.Ctx)
	q.OK(err)
	return ran
}

// Drain runs w until no job is due.
func (q *Rig) Drain(w *worker.Worker) {
	q.T.Helper()
	q.OK(w.Drain(q.Ctx))
}

// Start runs w in the [Background].
func (q *Rig) Start(w *worker.Worker) (stop func()) { return Background(q.T, w.Run) }

// AwaitWorkers polls, because a worker's arrival is no event.
func (q *Rig) AwaitWorkers(n int) {
	q.T.Helper()
	expect.Eventually(q.T, fmt.Sprint(n, " workers are connected"), func() bool { return len(q.MustWorkers()) == n })
}

// Background calls run until stop, which waits for it, or until the test ends. An error fails the test.
func Background(t testing.TB, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("in the background: %v", err)
		}
	})
	t.Cleanup(stop)
	return stop
}
