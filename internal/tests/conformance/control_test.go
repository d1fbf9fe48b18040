package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestRetryGivesAFreshBudgetWhileAttemptNumbersRise(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		var seen [][2]int
		w := func() *worker.Worker {
			return q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
				seen = append(seen, [2]int{job.Attempt, job.MaxAttempts})
				return errBoom
			})
		}
		q.MustEnqueue("task", nil, queue.MaxAttempts(2))
		for range 2 {
			q.Drain(w())
			expect.Equal(t, "the first wait of a budget", q.MustGet(1).RunAt.Sub(q.Now()), 5*time.Second)
			q.Clock.Advance(time.Hour)
			q.Drain(w())
			expect.Equal(t, "the state", q.MustGet(1).State, queue.Dead)
			q.Restart() // The dead job leaves memory.
			q.OK(q.Retry(q.Ctx, 1))
			job := q.MustGet(1)
			expect.Equal(t, "the retried job", []any{job.State, job.RunAt, job.FinishedAt}, []any{queue.Retrying, q.Now(), time.Time{}})
		}
		expect.Equal(t, "attempts", seen, [][2]int{{1, 2}, {2, 2}, {3, 4}, {4, 4}})
	})
}

func TestRetryEndsTheWaitOfARetryingJob(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		q.Drain(q.WorkerFor("task", testqueue.Returning(errBoom)))
		q.Start(q.WorkerFor("task", succeed))
		q.OK(q.Retry(q.Ctx, 1))
		expect.Equal(t, "the start", q.MustWait(1).StartedAt, epoch)
		q.ExpectStory(1, "enqueued claimed failed:error retried retried:manual claimed succeeded")
	})
}

func TestRetryAndCancelRefuseTheWrongStates(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		expect.Fails(t, q.Retry(q.Ctx, 1), queue.ErrNotRetryable, "queued")
		g, _ := q.startGate("task")
		expect.Receive(q.T, g.started)
		expect.Fails(t, q.Retry(q.Ctx, 1), queue.ErrNotRetryable, "running")
		g.outcome <- nil
		q.MustWait(1)
		expect.Fails(t, q.Retry(q.Ctx, 1), queue.ErrNotRetryable, "succeeded")
		expect.Fails(t, q.Cancel(q.Ctx, 1), queue.ErrFinished, "succeeded")
		q.ExpectStory(1, "enqueued claimed succeeded")
	})
}

func TestACancelledJobDoesNotRun(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		q.Drain(q.WorkerFor("task", testqueue.Returning(errBoom)))
		q.MustEnqueue("task", nil)
		q.MustEnqueue("task", nil, queue.Delay(time.Minute))
		for id := range int64(3) {
			q.OK(q.Cancel(q.Ctx, id+1))
			expect.Fails(t, q.Cancel(q.Ctx, id+1), queue.ErrFinished, "cancelled")
		}
		q.Clock.Advance(time.Hour)
		expect.Equal(t, "a job ran", q.RunOnce(q.WorkerFor("task", succeed)), false)
		expect.Equal(t, "cancelled jobs", q.MustStats().Cancelled, 3)
	})
}

func TestCancelStopsAHandlerAndIgnoresItsOutcome(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		g, stop := q.startGate("task", worker.Concurrency(1))
		for _, outcome := range []error{nil, errBoom, worker.Snooze(0)} {
			id := q.MustEnqueue("task", nil).ID
			expect.Receive(q.T, g.started)
			q.OK(q.Cancel(q.Ctx, id))
			expect.Fails(t, expect.Receive(q.T, g.stopped), worker.ErrCancelled)
			g.outcome <- outcome
		}
		stop()
		for id := range int64(3) {
			q.ExpectStory(id+1, "enqueued claimed cancelled")
		}
	})
}

func TestARetriedJobWaitsForItsCancelledHandler(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		g, _ := q.startGate("task")
		q.MustEnqueue("task", nil)
		expect.Receive(q.T, g.started)
		q.OK(q.Cancel(q.Ctx, 1))
		q.OK(q.Retry(q.Ctx, 1))
		expect.Equal(t, "another worker ran it", q.RunOnce(q.WorkerFor("task", succeed)), false)
		q.ExpectStory(1, "enqueued claimed cancelled retried:manual")
		g.outcome <- errBoom
		expect.Receive(q.T, g.started)
		g.outcome <- nil
		q.MustWait(1)
		q.ExpectStory(1, "enqueued claimed cancelled retried:manual claimed succeeded")
	})
}

func TestAHandlerThatHasReturnedHoldsNothingBackAfterARestart(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		q.Drain(q.WorkerFor("task", func(_ context.Context, job *rawJob) error { return q.Cancel(q.Ctx, job.ID) }))
		q.Restart()
		expect.Equal(t, "workers", len(q.MustWorkers()), 0)
		q.OK(q.Retry(q.Ctx, 1))
		expect.Equal(t, "the job ran", q.RunOnce(q.WorkerFor("task", succeed)), true)
	}, testqueue.CheckpointEvery(1))
}

func TestWaitReturnsAJobHoweverItFinishes(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		g, _ := q.startGate("task")
		for want, finish := range map[queue.State]func(id int64){
			queue.Succeeded: func(int64) { g.outcome <- nil },
			queue.Dead:      func(int64) { g.outcome <- errBoom; g.outcome <- errBoom },
			queue.Cancelled: func(id int64) { q.OK(q.Cancel(q.Ctx, id)) },
		} {
			id := q.MustEnqueue("task", nil, queue.Delay(time.Hour), queue.MaxAttempts(2), queue.Backoff(0, 0)).ID
			waited := make(chan []any, 1)
			go func() {
				job, err := q.Wait(q.Ctx, id)
				waited <- []any{job.State, err}
			}()
			finish(id)
			q.Clock.Advance(time.Hour)
			expect.Equal(t, "the state and error", expect.Receive(q.T, waited), []any{want, nil})
		}
	})
}

func TestWaitEndsWithItsContext(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		ctx, cancel := context.WithTimeout(q.Ctx, 10*time.Millisecond)
		defer cancel()
		expect.Fails(t, expect.ErrorOf(q.Wait(ctx, 1)), context.DeadlineExceeded)
	})
}
