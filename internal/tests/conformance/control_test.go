package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestRetryGivesAFreshBudgetWhileAttemptNumbersRise(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		var seen [][2]int
		w := func() *worker.Worker {
			return q.workerFor("task", func(_ context.Context, job *rawJob) error {
				seen = append(seen, [2]int{job.Attempt, job.MaxAttempts})
				return errBoom
			})
		}
		q.enqueue("task", nil, queue.MaxAttempts(2))
		for range 2 {
			q.drain(w())
			equal(t, "the first wait of a budget", q.get(1).RunAt.Sub(q.now()), 5*time.Second)
			q.clock.Advance(time.Hour)
			q.drain(w())
			equal(t, "the state", q.get(1).State, queue.Dead)
			q.restart() // The dead job leaves memory.
			q.ok(q.Retry(q.ctx, 1))
			job := q.get(1)
			equal(t, "the retried job", []any{job.State, job.RunAt, job.FinishedAt}, []any{queue.Retrying, q.now(), time.Time{}})
		}
		equal(t, "attempts", seen, [][2]int{{1, 2}, {2, 2}, {3, 4}, {4, 4}})
	})
}

func TestRetryEndsTheWaitOfARetryingJob(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		q.drain(q.workerFor("task", returning(errBoom)))
		q.start(q.workerFor("task", succeed))
		q.ok(q.Retry(q.ctx, 1))
		equal(t, "the start", q.wait(1).StartedAt, epoch)
		q.expectStory(1, "enqueued claimed failed:error retried retried:manual claimed succeeded")
	})
}

func TestRetryAndCancelRefuseTheWrongStates(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		fails(t, q.Retry(q.ctx, 1), queue.ErrNotRetryable, "queued")
		g, _ := q.startGate("task")
		receive(q, g.started)
		fails(t, q.Retry(q.ctx, 1), queue.ErrNotRetryable, "running")
		g.outcome <- nil
		q.wait(1)
		fails(t, q.Retry(q.ctx, 1), queue.ErrNotRetryable, "succeeded")
		fails(t, q.Cancel(q.ctx, 1), queue.ErrFinished, "succeeded")
		q.expectStory(1, "enqueued claimed succeeded")
	})
}

func TestACancelledJobDoesNotRun(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		q.drain(q.workerFor("task", returning(errBoom)))
		q.enqueue("task", nil)
		q.enqueue("task", nil, queue.Delay(time.Minute))
		for id := range int64(3) {
			q.ok(q.Cancel(q.ctx, id+1))
			fails(t, q.Cancel(q.ctx, id+1), queue.ErrFinished, "cancelled")
		}
		q.clock.Advance(time.Hour)
		equal(t, "a job ran", q.runOnce(q.workerFor("task", succeed)), false)
		equal(t, "cancelled jobs", q.stats().Cancelled, 3)
	})
}

func TestCancelStopsAHandlerAndIgnoresItsOutcome(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		g, stop := q.startGate("task", worker.Concurrency(1))
		for _, outcome := range []error{nil, errBoom, worker.Snooze(0)} {
			id := q.enqueue("task", nil).ID
			receive(q, g.started)
			q.ok(q.Cancel(q.ctx, id))
			fails(t, receive(q, g.stopped), worker.ErrCancelled)
			g.outcome <- outcome
		}
		stop()
		for id := range int64(3) {
			q.expectStory(id+1, "enqueued claimed cancelled")
		}
	})
}

func TestARetriedJobWaitsForItsCancelledHandler(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		g, _ := q.startGate("task")
		q.enqueue("task", nil)
		receive(q, g.started)
		q.ok(q.Cancel(q.ctx, 1))
		q.ok(q.Retry(q.ctx, 1))
		equal(t, "another worker ran it", q.runOnce(q.workerFor("task", succeed)), false)
		q.expectStory(1, "enqueued claimed cancelled retried:manual")
		g.outcome <- errBoom
		receive(q, g.started)
		g.outcome <- nil
		q.wait(1)
		q.expectStory(1, "enqueued claimed cancelled retried:manual claimed succeeded")
	})
}

func TestAHandlerThatHasReturnedHoldsNothingBackAfterARestart(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		q.drain(q.workerFor("task", func(_ context.Context, job *rawJob) error { return q.Cancel(q.ctx, job.ID) }))
		q.restart()
		equal(t, "workers", len(q.workers()), 0)
		q.ok(q.Retry(q.ctx, 1))
		equal(t, "the job ran", q.runOnce(q.workerFor("task", succeed)), true)
	}, checkpointEvery(1))
}

func TestWaitReturnsAJobHoweverItFinishes(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		g, _ := q.startGate("task")
		for want, finish := range map[queue.State]func(id int64){
			queue.Succeeded: func(int64) { g.outcome <- nil },
			queue.Dead:      func(int64) { g.outcome <- errBoom; g.outcome <- errBoom },
			queue.Cancelled: func(id int64) { q.ok(q.Cancel(q.ctx, id)) },
		} {
			id := q.enqueue("task", nil, queue.Delay(time.Hour), queue.MaxAttempts(2), queue.Backoff(0, 0)).ID
			waited := make(chan []any, 1)
			go func() {
				job, err := q.Wait(q.ctx, id)
				waited <- []any{job.State, err}
			}()
			finish(id)
			q.clock.Advance(time.Hour)
			equal(t, "the state and error", receive(q, waited), []any{want, nil})
		}
	})
}

func TestWaitEndsWithItsContext(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		ctx, cancel := context.WithTimeout(q.ctx, 10*time.Millisecond)
		defer cancel()
		fails(t, errorOf(q.Wait(ctx, 1)), context.DeadlineExceeded)
	})
}
