package conformance_test

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAMisspeltTaskFailsAtOnceAndThenWaits(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("send_emial", nil)
		q.Drain(q.WorkerFor("send_email", succeed))
		q.ExpectStory(1, "enqueued claimed failed:unknown_task retried")
		expect.Contains(t, q.MustGet(1).LastError, "send_emial", "send_email")
		expect.Equal(t, "the wait", q.MustGet(1).RunAt.Sub(epoch), 10*time.Minute)
	})
}

func TestTheFirstWorkerForATaskWakesItsJobs(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.MustEnqueue("new", nil)
		q.MustEnqueue("typo", nil)
		q.Drain(q.WorkerFor("old", succeed))
		q.Restart()
		q.Drain(q.WorkerFor("new", succeed))
		q.ExpectStory(1, "enqueued claimed failed:unknown_task retried retried:announced claimed succeeded")
		q.ExpectStory(2, "enqueued claimed failed:unknown_task retried")
	})
}

func TestAJobOfAKnownTaskWaitsForItsWorker(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.Drain(q.WorkerFor("known", succeed))
		q.Restart()
		q.MustEnqueue("known", nil)
		q.Drain(q.WorkerFor("other", succeed))
		q.ExpectStory(1, "enqueued")
	})
}

func TestTheFirstWorkerForATaskRevivesItsDeadJobs(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.MustEnqueueMany(request(), request(queue.MaxAttempts(1)), request(queue.AfterEntries(0)), request())
		for range 3 {
			q.Drain(q.WorkerFor("old", succeed))
			q.Advance(10 * time.Minute)
		}
		q.expectIn(queue.Dead, 1, 2, 4)
		q.Restart()
		q.Drain(q.WorkerFor("task", succeed, worker.Queues("other")))
		for id, budget := range map[int64]int{1: 3, 2: 1} {
			job := q.MustGet(id)
			expect.Equal(t, "attempts left", job.MaxAttempts-job.Attempts, budget)
		}
		q.runDue()
		q.expectIn(queue.Succeeded, 1, 2, 3, 4)
	})
}

func TestAWorkerThatStaysGivesAnotherTenSecondsToAppear(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("new", nil)
		q.MustEnqueue("typo", nil, queue.MaxAttempts(1))
		q.Advance(time.Hour)
		defer q.Start(q.WorkerFor("old", succeed))()
		_, err := q.Wait(q.Ctx, q.MustEnqueue("old", nil).ID)
		q.OK(err)
		q.Advance(10*time.Second - 1)
		q.ExpectStory(2, "enqueued")
		defer q.Start(q.WorkerFor("new", succeed))()
		_, err = q.Wait(q.Ctx, 1)
		q.OK(err)
		q.ExpectStory(1, "enqueued claimed succeeded")
		q.Clock.Advance(1)
		typo, err := q.Wait(q.Ctx, 2)
		q.OK(err)
		expect.Equal(t, "the misspelt job", typo.State, queue.Dead)
	})
}
