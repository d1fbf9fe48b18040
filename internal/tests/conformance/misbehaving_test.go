package conformance_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"runtime"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

type pointerError struct{ text string }

func (e *pointerError) Error() string { return e.text }

type panickyError struct{}

func (e panickyError) Error() string { panic(e) }

type panickyLog struct{ slog.Handler }

func (panickyLog) Enabled(context.Context, slog.Level) bool  { return true }
func (panickyLog) Handle(context.Context, slog.Record) error { panic("in the logger") }
func (l panickyLog) WithAttrs([]slog.Attr) slog.Handler      { return l }

func explode(context.Context, *rawJob) error { panic("in the handler") }

func panicInMiddleware(next worker.Handler) worker.Handler {
	return func(ctx context.Context, job *rawJob) error {
		if job.Task == "middleware" {
			panic("in middleware")
		}
		return next(ctx, job)
	}
}

func TestACrashIsRecordedAndTheWorkerGoesOn(t *testing.T) {
	crashes := []struct {
		task    string
		handler worker.Handler
		want    []string
	}{
		{"handler", explode, []string{"panic: in the handler", ".explode(", "misbehaving_test.go:"}},
		{"middleware", succeed, []string{"panic: in middleware", "panicInMiddleware"}},
		{"logger", func(_ context.Context, job *rawJob) error { job.Logger().Info("hello"); return nil }, []string{"panic: in the logger"}},
		{"error method", testqueue.Returning(panickyError{}), []string{"panickyError"}},
		{"typed nil", testqueue.Returning((*pointerError)(nil)), []string{"pointerError"}},
		{"nil panic", func(context.Context, *rawJob) error { panic(nil) }, []string{"nil argument"}}, //nolint:govet // It is the case under test.
		{"goexit", func(context.Context, *rawJob) error { runtime.Goexit(); return nil }, []string{"Goexit"}},
	}
	eachMode(t, func(t *testing.T, q *rig) {
		w := q.WorkerFor("good", succeed, worker.Concurrency(1), worker.Use(panicInMiddleware))
		for _, crash := range crashes {
			testqueue.Handle(w, crash.task, crash.handler)
		}
		q.Start(w)
		for _, crash := range crashes {
			job := q.MustWait(q.MustEnqueue(crash.task, nil, queue.MaxAttempts(1)).ID)
			q.ExpectStory(job.ID, "enqueued claimed failed:panic dead:exhausted")
			expect.Contains(t, job.LastError, crash.want...)
			expect.Equal(t, "the job after "+crash.task, q.MustWait(q.MustEnqueue("good", nil).ID).State, queue.Succeeded)
		}
	}, queue.WithLogger(slog.New(panickyLog{})))
}

func TestAnyErrorTextIsStoredReadably(t *testing.T) {
	text := "first " + strings.Repeat("\xff\x00\x1b[2J\u009b\r", 1<<17) + " last"
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		q.Drain(q.WorkerFor("task", testqueue.Returning(errors.New(text))))
		job := q.MustList(queue.Filter{State: queue.Failed})[0]
		expect.Contains(t, job.LastError, `first \xff\x00\x1b[2J`, "bytes cut", " last")
		if len(job.LastError) > 16<<10 || !utf8.ValidString(job.LastError) || strings.ContainsFunc(job.LastError, unicode.IsControl) {
			t.Errorf("the error is not safe to print: %d bytes, %.200q", len(job.LastError), job.LastError)
		}
		encoded, err := json.Marshal(job)
		q.OK(err)
		var decoded queue.Job
		q.OK(json.Unmarshal(encoded, &decoded))
		expect.Equal(t, "the job through JSON", decoded, job)
	})
}

func ignoreContext(release <-chan struct{}) { <-release }

func TestHandlersThatIgnoreTheirTimeoutsAreReportedAndNeverOverlap(t *testing.T) {
	const slots = 4
	eachMode(t, func(t *testing.T, q *rig) {
		started, release := make(chan int64, 2*slots), make(chan struct{})
		noted := q.follow(queue.EventNoted)
		q.EnqueueN("task", slots, queue.Timeout(time.Second), queue.Backoff(0, 0))
		stop := q.Start(q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
			started <- job.ID
			ignoreContext(release)
			return errBoom
		}, worker.Concurrency(slots), worker.StopTimeout(time.Millisecond)))
		for range slots {
			expect.Receive(q.T, started)
		}
		q.Clock.Advance(time.Second)
		for range slots {
			expect.Contains(t, noted().Text, "timed out", ".ignoreContext(")
		}
		stop() // It returns although no handler has.

		other := q.WorkerFor("task", succeed)
		expect.Equal(t, "a job ran beside its handler", q.RunOnce(other), false)
		close(release)
		q.AwaitWorkers(0)
		q.Drain(other)
		for id := range int64(slots) {
			q.ExpectStory(id+1, "enqueued claimed failed:timeout retried claimed succeeded")
		}
	})
}
