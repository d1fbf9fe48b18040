package conformance_test

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func withOption(option queue.Option) queue.Request {
	return queue.Request{Task: "task", Options: []queue.Option{option}}
}

func withPayload(payload any) queue.Request { return queue.Request{Task: "task", Payload: payload} }

// expectRefused sends a bad request alone, and then among good ones.
func (q *rig) expectRefused(bad queue.Request, why string) {
	q.T.Helper()
	job, err := q.Enqueue(q.Ctx, bad.Task, bad.Payload, bad.Options...)
	expect.Fails(q.T, err, queue.ErrInvalid, why)
	expect.Equal(q.T, "the job of a refused request", job, queue.Job{})
	expect.Fails(q.T, expect.ErrorOf(q.EnqueueMany(q.Ctx, []queue.Request{withPayload(1), bad, withPayload(3)})), queue.ErrInvalid, why, "entry 2 of 3")
	expect.Fails(q.T, bad.Check(), queue.ErrInvalid, why)
}

func TestWhatJSONCannotHoldIsRefused(t *testing.T) {
	cycle := map[string]any{}
	cycle["self"] = cycle
	eachMode(t, func(_ *testing.T, q *rig) {
		for _, payload := range []any{
			math.NaN(), math.Inf(1), make(chan int), func() {}, cycle,
			json.RawMessage(`{"a":`), json.RawMessage(`1 2`), json.RawMessage(``), json.RawMessage(`{'a':1}`),
		} {
			q.expectRefused(withPayload(payload), "JSON")
		}
		q.expectRefused(withPayload(email{To: "\xff"}), "UTF-8")
		q.expectRefused(withPayload(json.RawMessage("\"\xff\"")), "UTF-8")
		q.expectNothingStored()
	})
}

func TestOptionsOutOfRangeAreRefused(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		for why, options := range map[string][]queue.Option{
			"delay":        {queue.Delay(-1)},
			"timeout":      {queue.Timeout(-1)},
			"max attempts": {queue.MaxAttempts(0), queue.MaxAttempts(-1), queue.MaxAttempts(math.MaxInt)},
			"backoff":      {queue.Backoff(-1, time.Second), queue.Backoff(time.Minute, time.Second)},
			"priority":     {queue.Priority(math.MaxInt32 + 1), queue.Priority(math.MinInt32 - 1)},
			"nil":          {nil},
			"1970 to 2261": {
				queue.Delay(math.MaxInt64), queue.RunAt(epoch.AddDate(300, 0, 0)), queue.RunAt(time.Unix(-1, 0)),
				queue.RunAt(time.Date(2262, 1, 1, 0, 0, 0, 0, time.UTC)), queue.RunAt(epoch.AddDate(20000, 0, 0)),
			},
		} {
			for _, option := range options {
				q.expectRefused(withOption(option), why)
			}
		}
		q.expectNothingStored()
	})
}

func TestAWorkerWithBadSettingsRefusesToRun(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for why, w := range map[string]*worker.Worker{
			"concurrency":  q.WorkerFor("task", succeed, worker.Concurrency(0)),
			"grace":        q.WorkerFor("task", succeed, worker.Grace(-1)),
			"stop timeout": q.WorkerFor("task", succeed, worker.StopTimeout(-1)),
			"worker name":  q.WorkerFor("task", succeed, worker.Name("")),
			"queue name":   q.WorkerFor("task", succeed, worker.Queues("a\nb")),
			"task name":    q.WorkerFor("", succeed),
		} {
			expect.Fails(t, w.Run(q.Ctx), queue.ErrInvalid, why)
			expect.Fails(t, w.Drain(q.Ctx), queue.ErrInvalid, why)
			expect.Fails(t, expect.ErrorOf(w.RunOnce(q.Ctx)), queue.ErrInvalid, why)
		}
		q.expectNothingStored()
	})
}

func TestSenselessReadsAreRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		expect.Fails(t, firstError(q.List(q.Ctx, queue.Filter{State: "done"})), queue.ErrInvalid, `"done"`, "succeeded")
		expect.Fails(t, firstError(q.List(q.Ctx, queue.Filter{Limit: -1})), queue.ErrInvalid, "limit")
		expect.Fails(t, firstError(q.Events(q.Ctx, -1)), queue.ErrInvalid, "from 1")
		expect.Fails(t, firstError(q.Events(q.Ctx, 0, queue.OfKind("made"))), queue.ErrInvalid, `"made"`, "enqueued")
		expect.Fails(t, firstError(q.At(queue.AtSeq(1)).List(q.Ctx, queue.Filter{})), queue.ErrInvalid, "no event 1")
	})
}
