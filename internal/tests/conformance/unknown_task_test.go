package conformance_test

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAMisspeltTaskFailsAtOnceAndThenWaits(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("send_emial", nil)
		q.drain(q.workerFor("send_email", succeed))
		q.expectStory(1, "enqueued claimed failed:unknown_task retried")
		contains(t, q.get(1).LastError, "send_emial", "send_email")
		equal(t, "the wait", q.get(1).RunAt.Sub(epoch), 10*time.Minute)
	})
}

func TestTheFirstWorkerForATaskWakesItsJobs(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.enqueue("new", nil)
		q.enqueue("typo", nil)
		q.drain(q.workerFor("old", succeed))
		q.restart()
		q.drain(q.workerFor("new", succeed))
		q.expectStory(1, "enqueued claimed failed:unknown_task retried retried:announced claimed succeeded")
		q.expectStory(2, "enqueued claimed failed:unknown_task retried")
	})
}

func TestAJobOfAKnownTaskWaitsForItsWorker(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.drain(q.workerFor("known", succeed))
		q.restart()
		q.enqueue("known", nil)
		q.drain(q.workerFor("other", succeed))
		q.expectStory(1, "enqueued")
	})
}

func TestTheFirstWorkerForATaskRevivesItsDeadJobs(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.enqueueAll(request(), request(queue.MaxAttempts(1)), request(queue.AfterEntries(0)), request())
		for range 3 {
			q.drain(q.workerFor("old", succeed))
			q.advance(10 * time.Minute)
		}
		q.expectIn(queue.Dead, 1, 2, 4)
		q.restart()
		q.drain(q.workerFor("task", succeed, worker.Queues("other")))
		for id, budget := range map[int64]int{1: 3, 2: 1} {
			job := q.get(id)
			equal(t, "attempts left", job.MaxAttempts-job.Attempts, budget)
		}
		q.runDue()
		q.expectIn(queue.Succeeded, 1, 2, 3, 4)
	})
}

func TestAWorkerThatStaysGivesAnotherTenSecondsToAppear(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("new", nil)
		q.enqueue("typo", nil, queue.MaxAttempts(1))
		q.advance(time.Hour)
		defer q.start(q.workerFor("old", succeed))()
		_, err := q.Wait(q.ctx, q.enqueue("old", nil).ID)
		q.ok(err)
		q.advance(10*time.Second - 1)
		q.expectStory(2, "enqueued")
		defer q.start(q.workerFor("new", succeed))()
		_, err = q.Wait(q.ctx, 1)
		q.ok(err)
		q.expectStory(1, "enqueued claimed succeeded")
		q.clock.Advance(1)
		typo, err := q.Wait(q.ctx, 2)
		q.ok(err)
		equal(t, "the misspelt job", typo.State, queue.Dead)
	})
}
