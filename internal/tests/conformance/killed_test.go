package conformance_test

import (
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestAKilledWorkersJobIsLostAndRunsAgain(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", false)
		q.killDuring(oneJob)
		q.Start(q.WorkerFor("task", succeed))
		expect.Equal(t, "attempts", q.MustWait(1).Attempts, 2)
		q.ExpectStory(1, "enqueued claimed failed:lost retried claimed succeeded")
	}, briefLease)
}

func TestAJobCancelledJustBeforeAKillStaysCancelled(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", true)
		q.killDuring(oneJob)
		q.AwaitWorkers(0)
		expect.Equal(t, "a job ran", q.RunOnce(q.WorkerFor("task", succeed)), false)
		q.ExpectStory(1, "enqueued claimed cancelled")
	}, briefLease)
}
