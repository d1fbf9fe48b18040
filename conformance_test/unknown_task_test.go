package conformance_test

import (
	"testing"
	"time"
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
