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
		{"error method", returning(panickyError{}), []string{"panickyError"}},
		{"typed nil", returning((*pointerError)(nil)), []string{"pointerError"}},
		{"nil panic", func(context.Context, *rawJob) error { panic(nil) }, []string{"nil argument"}}, //nolint:govet // It is the case under test.
		{"goexit", func(context.Context, *rawJob) error { runtime.Goexit(); return nil }, []string{"Goexit"}},
	}
	eachMode(t, func(t *testing.T, q *rig) {
		w := q.workerFor("good", succeed, worker.Concurrency(1), worker.Use(panicInMiddleware))
		for _, crash := range crashes {
			handle(w, crash.task, crash.handler)
		}
		q.start(w)
		for _, crash := range crashes {
			job := q.wait(q.enqueue(crash.task, nil, queue.MaxAttempts(1)).ID)
			q.expectStory(job.ID, "enqueued claimed failed:panic dead:exhausted")
			contains(t, job.LastError, crash.want...)
			equal(t, "the job after "+crash.task, q.wait(q.enqueue("good", nil).ID).State, queue.Succeeded)
		}
	}, queue.WithLogger(slog.New(panickyLog{})))
}

func TestAnyErrorTextIsStoredReadably(t *testing.T) {
	text := "first " + strings.Repeat("\xff\x00\x1b[2J\u009b\r", 1<<17) + " last"
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		q.drain(q.workerFor("task", returning(errors.New(text))))
		job := q.list(queue.Filter{State: queue.Failed})[0]
		contains(t, job.LastError, `first \xff\x00\x1b[2J`, "bytes cut", " last")
		if len(job.LastError) > 16<<10 || !utf8.ValidString(job.LastError) || strings.ContainsFunc(job.LastError, unicode.IsControl) {
			t.Errorf("the error is not safe to print: %d bytes, %.200q", len(job.LastError), job.LastError)
		}
		encoded, err := json.Marshal(job)
		q.ok(err)
		var decoded queue.Job
		q.ok(json.Unmarshal(encoded, &decoded))
		equal(t, "the job through JSON", decoded, job)
	})
}

func ignoreContext(release <-chan struct{}) { <-release }

func TestHandlersThatIgnoreTheirTimeoutsAreReportedAndNeverOverlap(t *testing.T) {
	const slots = 4
	eachMode(t, func(t *testing.T, q *rig) {
		started, release := make(chan int64, 2*slots), make(chan struct{})
		noted := q.follow(queue.EventNoted)
		q.enqueueN("task", slots, queue.Timeout(time.Second), queue.Backoff(0, 0))
		stop := q.start(q.workerFor("task", func(_ context.Context, job *rawJob) error {
			started <- job.ID
			ignoreContext(release)
			return errBoom
		}, worker.Concurrency(slots), worker.StopTimeout(time.Millisecond)))
		for range slots {
			receive(q, started)
		}
		q.clock.Advance(time.Second)
		for range slots {
			contains(t, noted().Text, "timed out", ".ignoreContext(")
		}
		stop() // It returns although no handler has.

		other := q.workerFor("task", succeed)
		equal(t, "a job ran beside its handler", q.runOnce(other), false)
		close(release)
		q.awaitWorkers(0)
		q.drain(other)
		for id := range int64(slots) {
			q.expectStory(id+1, "enqueued claimed failed:timeout retried claimed succeeded")
		}
	})
}
