// Package queuetest gives tests a real queue whose clock they control.
package queuetest

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/jsonvalue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// A Queue is a real queue in a temporary file. Pass its Queue field to the code under test.
type Queue struct {
	*queue.Queue
	t     testing.TB
	clock *clockwork.FakeClock
}

// New returns an empty queue whose clock stands still at the present, whose
// retries have no jitter, and which logs to the test. When the test ends, the
// queue is verified and closed.
func New(t testing.TB, options ...queue.OpenOption) *Queue {
	t.Helper()
	clock := clockwork.NewFakeClockAt(time.Now().UTC().Truncate(time.Second))
	fake := func(c *backend.Config) {
		c.Clock = clock
		c.Jitter = func() float64 { return 0 }
		c.Alone = true
		c.Logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	}
	q, err := queue.Open(filepath.Join(t.TempDir(), "rewindq.db"), append([]queue.OpenOption{fake}, options...)...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := errors.Join(q.Verify(context.Background()), q.Close()); err != nil && !errors.Is(err, queue.ErrClosed) {
			t.Errorf("the queue is unsound after the test: %v", err)
		}
	})
	return &Queue{q, t, clock}
}

// Now is the queue's time.
func (q *Queue) Now() time.Time { return q.clock.Now() }

// Advance moves the queue's clock on by d. Delayed jobs and retries fall due, and
// running attempts reach their timeouts, as if that time had passed. A schedule
// that is due has fired when Advance returns: once, as after downtime.
func (q *Queue) Advance(d time.Duration) {
	q.t.Helper()
	q.clock.Advance(d)
	// Any write waits for the queue to catch up with its clock, and this one stores nothing.
	if _, err := q.EnqueueMany(context.Background(), nil); err != nil && !errors.Is(err, queue.ErrReadOnly) {
		q.t.Error(err)
	}
}

// Jobs returns the jobs that match filter, in id order.
func (q *Queue) Jobs(filter queue.Filter) (jobs []queue.Job) {
	q.t.Helper()
	for job, err := range q.List(context.Background(), filter) {
		if err != nil {
			q.t.Fatal(err)
		}
		jobs = append(jobs, job)
	}
	return jobs
}

// Enqueued returns the payloads of all jobs of a task, in id order, whatever their states.
func Enqueued[T any](q *Queue, task queue.Task[T]) []T {
	q.t.Helper()
	jobs := q.Jobs(queue.Filter{Task: task.Name()})
	payloads := make([]T, len(jobs))
	for i, job := range jobs {
		if err := jsonvalue.Decode(job.Payload, &payloads[i]); err != nil {
			q.t.Fatalf("the payload of job %d: %v", job.ID, err)
		}
	}
	return payloads
}

// Run runs one attempt of handler on payload, in a queue of its own, and returns
// the job as that attempt left it: see its State, Result and LastError.
func Run[T any](t testing.TB, task queue.Task[T], handler func(context.Context, *worker.Job[T]) error, payload T) queue.Job {
	t.Helper()
	q := New(t)
	w := worker.New(q.Queue)
	worker.Handle(w, task, handler)
	job, err := task.Enqueue(t.Context(), q.Queue, payload, queue.Delay(0))
	if err == nil {
		_, err = w.RunOnce(t.Context())
	}
	if err == nil {
		job, err = q.Get(t.Context(), job.ID)
	}
	if err != nil {
		t.Fatal(err)
	}
	return job
}
