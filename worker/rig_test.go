package worker_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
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
type rig struct {
	*queuetest.Queue
	t *testing.T
}

func withRig(t *testing.T, test func(*testing.T, rig), options ...queue.OpenOption) {
	synctest.Test(t, func(t *testing.T) {
		options = append(options, func(c *backend.Config) { c.Clock = clockwork.NewRealClock() })
		test(t, rig{queuetest.New(t, options...), t})
	})
}

func (q rig) enqueue(n int, options ...queue.Option) {
	q.t.Helper()
	_, err := task.EnqueueMany(q.t.Context(), q.Queue.Queue, make([]int, n), options...)
	q.ok(err)
}

func (q rig) newWorker(h handler, options ...worker.Option) *worker.Worker {
	w := worker.New(q.Queue.Queue, options...)
	worker.Handle(w, task, h)
	return w
}

// start runs w until stop, which returns how long Run then took, and its error.
func (q rig) start(w *worker.Worker) (stop func() (time.Duration, error)) {
	ctx, cancel := context.WithCancel(q.t.Context())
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
	q.t.Helper()
	took, err := stop()
	q.ok(err)
	equal(q.t, "the time to stop", took, want)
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

func (q rig) history(id int64) []queue.Change {
	q.t.Helper()
	synctest.Wait()
	history, err := q.History(q.t.Context(), id)
	q.ok(err)
	return history
}

func (q rig) notes(id int64, kind queue.NoteKind) (notes []queue.Change) {
	q.t.Helper()
	for _, change := range q.history(id) {
		if change.Note == kind {
			notes = append(notes, change)
		}
	}
	return notes
}

// expectTimeline compares a job's claims and their ends with a line like "0s claimed, 1m0s failed:timeout".
func (q rig) expectTimeline(id int64, want string) {
	q.t.Helper()
	var entries []string
	for _, c := range q.history(id) {
		if c.Attempt != 0 && c.Kind != queue.EventNoted {
			entries = append(entries, strings.TrimSuffix(fmt.Sprintf("%s %s:%s%s", c.Time.Sub(c.Job.CreatedAt), c.Kind, c.Cause, c.Reason), ":"))
		}
	}
	equal(q.t, fmt.Sprint("the timeline of job ", id), strings.Join(entries, ", "), want)
}

func (q rig) ok(err error) {
	q.t.Helper()
	if err != nil {
		q.t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func fails(t *testing.T, err, kind error) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("got the error %v, want %q", err, kind)
	}
}
