package damage_test

import (
	"context"
	"crypto/sha512"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// A story is a queue that is being given a history with every kind of event.
type story struct {
	testing.TB
	*queue.Queue
	clock  *clockwork.FakeClock
	worker *worker.Worker
}

var task = queue.NewTask[string]("task", queue.Backoff(1000*time.Hour, 1000*time.Hour))

const never = 10_000 * time.Hour

// lateJobs is the number of small commits that end the story, each a frame of the tail.
const lateJobs = 12

// tell returns a queue with a few times n jobs. If it has crashed, its last events are in its tail.
func tell(t testing.TB, n int, crashed bool) image {
	var dead atomic.Bool
	path, clock := tempPath(t), clockwork.NewFakeClockAt(start)
	q, err := open(path, func(c *backend.Config) {
		c.Clock, c.CheckpointEvery = clock, int64(max(n, 100))
		c.Intercept = func(_ store.Step, do func() error) error {
			if dead.Load() {
				return errors.New("the power is off")
			}
			return do()
		}
	})
	expect.OK(t, err)
	s := story{t, q, clock, worker.New(q, worker.Name("worker"), worker.Concurrency(64))}
	worker.Handle(s.worker, task, s.handle)
	s.pruneSome(n)
	s.changeSettings()
	s.runJobs(n)
	for i := range lateJobs {
		s.enqueue(fmt.Sprint("late ", i), queue.Delay(never))
	}
	dead.Store(crashed)
	if err := q.Close(); crashed == (err == nil) {
		t.Fatalf("closing gave %v", err)
	}
	return imageOf(t, path)
}

func (s story) handle(ctx context.Context, job *worker.Job[string]) error {
	switch job.Payload {
	case "fail":
		return errors.New("it failed")
	case "die":
		return worker.Permanent(errors.New("it died"))
	case "snooze":
		return worker.Snooze(never)
	case "cancel":
		return s.Cancel(ctx, job.ID)
	case "step":
		_, err := worker.Step(ctx, job, "charge", func() (int, error) { return 42, nil })
		return err
	}
	return job.SetResult(fmt.Sprint("result of ", job.ID, "."))
}

func (s story) enqueue(payload string, options ...queue.Option) int64 {
	job, err := task.Enqueue(s.Context(), s.Queue, payload, options...)
	expect.OK(s, err)
	return job.ID
}

func (s story) enqueueMany(n int, name string, options ...queue.Option) {
	requests := make([]queue.Request, n)
	for i := range requests {
		text := fmt.Sprint(name, " ", i, ".")
		noise := queue.Header("noise", fmt.Sprintf("%x", sha512.Sum512([]byte(text)))) // The log is to fill many blocks.
		requests[i] = queue.Request{Task: "task", Payload: text, Options: append([]queue.Option{queue.Idempotent("key of " + text), noise}, options...)}
	}
	_, err := s.EnqueueMany(s.Context(), requests)
	expect.OK(s, err)
}

// pruneSome leaves gaps, with a dead job and a queued one before the horizon.
func (s story) pruneSome(n int) {
	s.enqueue("die")
	s.enqueueMany(n/2, "pruned")
	s.enqueue("early", queue.Delay(never))
	expect.OK(s, s.worker.Drain(s.Context()))
	s.clock.Advance(time.Hour)
	_, err := s.Prune(s.Context(), queue.PruneOptions{OlderThan: time.Minute})
	expect.OK(s, err)
}

func (s story) changeSettings() {
	ctx, tick := s.Context(), queue.Request{Task: "task", Payload: "tick", Options: []queue.Option{queue.Unique("tick"), queue.InQueue("paused")}}
	expect.OK(s, errors.Join(
		s.Pause(ctx, "paused"), s.Pause(ctx, "default"), s.Resume(ctx, "default"),
		s.SetLimit(ctx, "default", queue.Limit{Concurrency: 100, Rate: 1_000_000, Per: time.Minute}),
		s.SetSchema(ctx, "task", []byte(`{"type":"string"}`)),
		s.SetRetention(ctx, queue.Retention{OlderThan: never}),
		s.SetSchedule(ctx, queue.Schedule{Name: "yearly", Cron: "0 0 1 12 *", Zone: "Europe/Berlin", Job: tick}),
		s.SetSchedule(ctx, queue.Schedule{Name: "hourly", Cron: "@hourly", Job: tick}),
	))
	for range 2 { // The second tick is skipped.
		s.clock.Advance(time.Hour)
		expect.OK(s, s.Pause(ctx, "paused"))
	}
	expect.OK(s, s.RemoveSchedule(ctx, "hourly"))
}

func (s story) runJobs(n int) {
	s.enqueueMany(n, "done")
	s.enqueue("child", queue.After(s.enqueue("step")), queue.Key("customer"), queue.Priority(3))
	s.enqueue("orphan", queue.After(s.enqueue("fail")))
	for _, payload := range []string{"die", "snooze", "cancel", strings.Repeat("large ", 10*n)} {
		s.enqueue(payload)
	}
	expect.OK(s, s.worker.Drain(s.Context()))
	s.enqueueMany(n/2, "backlog", queue.Delay(never))
}
