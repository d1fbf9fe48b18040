package conformance_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// waitsOf fails a job n times, each as soon as it is due, and returns the wait after each.
func (q *rig) waitsOf(n int, err error, options ...queue.Option) (waits []time.Duration) {
	q.T.Helper()
	retried := q.follow(queue.EventRetried)
	q.MustEnqueue("task", nil, append(options, queue.MaxAttempts(n+1))...)
	q.Start(q.WorkerFor("task", testqueue.Returning(err)))
	for range n {
		event := retried()
		waits = append(waits, event.RunAt.Sub(event.Time))
		q.Clock.Advance(event.RunAt.Sub(q.Now()))
	}
	expect.Equal(q.T, "the state at the end", q.MustWait(1).State, queue.Dead)
	return waits
}

func TestTheDefaultWaitDoublesUpToAnHour(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		expect.Equal(t, "waits", fmt.Sprint(q.waitsOf(12, errBoom)), "[5s 10s 20s 40s 1m20s 2m40s 5m20s 10m40s 21m20s 42m40s 1h0m0s 1h0m0s]")
	})
}

func TestJitterAddsUpToATenthWithinTheLimit(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		expect.Equal(t, "waits", fmt.Sprint(q.waitsOf(3, errBoom, queue.Backoff(10*time.Second, 41*time.Second))), "[10.5s 21s 40s]")
	}, jitter(func() float64 { return 0.5 }))
}

func TestEveryWaitOfTwoThousandIsWithinTheLimit(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for i, wait := range q.waitsOf(2000, errBoom) {
			if wait < 5*time.Second || wait > time.Hour {
				t.Fatalf("failure %d was followed by a wait of %s", i+1, wait)
			}
		}
	}, jitter(rand.Float64))
}

func TestRetryAfterReplacesTheBackoff(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		err := fmt.Errorf("call: %w", worker.RetryAfter(3*time.Hour, errBoom))
		expect.Equal(t, "waits", fmt.Sprint(q.waitsOf(2, err)), "[3h0m0s 3h0m0s]")
		expect.Equal(t, "the error", q.MustGet(1).LastError, "call: boom")
	}, jitter(rand.Float64))
}

func TestABaseOfZeroRetriesAtOnceUntilTheJobIsDead(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil, queue.Backoff(0, 0), queue.MaxAttempts(2))
		q.Drain(q.WorkerFor("task", func(_ context.Context, job *rawJob) error { return fmt.Errorf("error %d", job.Attempt) }))
		var got []string
		for _, c := range q.MustHistory(1) {
			got = append(got, fmt.Sprintf("%s: %s %d %q %t", c.Kind, c.Job.State, c.Job.Attempts, c.Job.LastError, c.Job.FinishedAt.IsZero()))
		}
		expect.Equal(t, "the history", got, []string{
			`enqueued: queued 0 "" true`,
			`claimed: running 1 "" true`, `failed: failed 1 "error 1" true`, `retried: retrying 1 "error 1" true`,
			`claimed: running 2 "error 1" true`, `failed: failed 2 "error 2" true`, `dead: dead 2 "error 2" false`,
		})
	})
}

func TestAPermanentErrorEndsTheJobAtOnce(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		q.Drain(q.WorkerFor("task", testqueue.Returning(fmt.Errorf("call: %w", worker.Permanent(errBoom)))))
		q.ExpectStory(1, "enqueued claimed failed:error dead:permanent")
		expect.Equal(t, "the error", q.MustGet(1).LastError, "call: boom")
	})
}

func TestAThousandSnoozesUseUpNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		next, runs := q.follow(queue.EventReleased, queue.EventRetried), 0
		q.MustEnqueue("task", nil)
		q.Start(q.WorkerFor("task", func(context.Context, *rawJob) error {
			runs++
			if runs <= 1000 {
				return worker.Snooze(time.Minute)
			}
			return errBoom
		}, worker.Concurrency(1)))
		for range 1000 {
			if event := next(); event.Reason != queue.ReasonSnooze || event.RunAt.Sub(event.Time) != time.Minute {
				t.Fatalf("got %+v, want a snooze of a minute", event)
			}
			q.Clock.Advance(time.Minute)
		}
		expect.Equal(t, "the wait", next().RunAt.Sub(q.Now()), 5*time.Second)
		job := q.MustGet(1)
		expect.Equal(t, "attempts left", job.MaxAttempts-job.Attempts, 2)
	})
}

func TestATimeoutCancelsTheHandlerAndFailsTheAttempt(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		g, _ := q.startGate("task")
		q.MustEnqueue("task", nil, queue.Timeout(time.Hour), queue.MaxAttempts(1))
		expect.Receive(q.T, g.started)
		q.Clock.Advance(time.Hour)
		expect.Fails(t, expect.Receive(q.T, g.stopped), worker.ErrTimeout)
		g.outcome <- errBoom
		expect.Contains(t, q.MustWait(1).LastError, "timed out after 1h", "boom")
		q.ExpectStory(1, "enqueued claimed failed:timeout dead:exhausted")
	})
}
