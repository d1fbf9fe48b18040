package worker_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

type (
	job     = worker.Job[int]
	handler = func(context.Context, *job) error
)

var (
	task    = queue.NewTask[int]("task")
	errBoom = errors.New("boom")
)

// A rig is a real queue on the fake time of testing/synctest, so durations are exact.
type rig struct{ *testqueue.Rig }

func withRig(t *testing.T, test func(*testing.T, rig), options ...queue.OpenOption) {
	synctest.Test(t, func(t *testing.T) {
		q := testqueue.New(t, append(options, testqueue.RealClock, testqueue.Alone)...)
		q.Unhurried()
		test(t, rig{q})
	})
}

func (q rig) enqueue(n int, options ...queue.Option) {
	q.T.Helper()
	q.EnqueueN(task.Name(), n, options...)
}

// history waits for the worker to come to rest.
func (q rig) history(id int64) []queue.Change {
	q.T.Helper()
	synctest.Wait()
	return q.MustHistory(id)
}

// notes waits for the worker to come to rest.
func (q rig) notes(id int64, kind queue.NoteKind) []queue.Change {
	q.T.Helper()
	synctest.Wait()
	return q.Notes(id, kind)
}

func (q rig) newWorker(h handler, options ...worker.Option) *worker.Worker {
	w := worker.New(q.Queue, options...)
	worker.Handle(w, task, h)
	return w
}

// start runs w until stop, which returns how long Run then took, and its error.
func (q rig) start(w *worker.Worker) (stop func() (time.Duration, error)) {
	ctx, cancel := context.WithCancel(q.T.Context())
	ended := make(chan error, 1)
	go func() { ended <- w.Run(ctx) }()
	synctest.Wait()
	return func() (time.Duration, error) {
		start := time.Now()
		cancel()
		err := <-ended
		return time.Since(start), err
	}
}

func (q rig) expectStopIn(stop func() (time.Duration, error), want time.Duration) {
	q.T.Helper()
	took, err := stop()
	q.OK(err)
	expect.Equal(q.T, "the time to stop", took, want)
}

// untilStopped is a handler that returns the cause of its context's end.
func untilStopped(ctx context.Context, _ *job) error {
	<-ctx.Done()
	return context.Cause(ctx)
}

// deafFor returns a handler that ignores its context.
func deafFor(d time.Duration, err error) handler {
	return func(context.Context, *job) error {
		time.Sleep(d)
		return err
	}
}

// expectTimeline compares a job's claims and their ends with a line like "0s claimed, 1m0s failed:timeout".
func (q rig) expectTimeline(id int64, want string) {
	q.T.Helper()
	var entries []string
	for _, c := range q.history(id) {
		if c.Attempt != 0 && c.Kind != queue.EventNoted {
			entries = append(entries, strings.TrimSuffix(fmt.Sprintf("%s %s:%s%s", c.Time.Sub(c.Job.CreatedAt), c.Kind, c.Cause, c.Reason), ":"))
		}
	}
	expect.Equal(q.T, fmt.Sprint("the timeline of job ", id), strings.Join(entries, ", "), want)
}
