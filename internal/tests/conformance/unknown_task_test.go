package conformance_test

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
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

func TestAWorkerThatStaysGivesAnotherTenSecondsToAppear(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("new", nil)
		q.MustEnqueue("typo", nil, queue.MaxAttempts(1))
		q.Advance(time.Hour)
		defer q.Start(q.WorkerFor("old", succeed))()
		q.MustWait(q.MustEnqueue("old", nil).ID)
		q.Advance(10*time.Second - 1)
		q.ExpectStory(2, "enqueued")
		defer q.Start(q.WorkerFor("new", succeed))()
		q.MustWait(1)
		q.ExpectStory(1, "enqueued claimed succeeded")
		q.Clock.Advance(1)
		typo := q.MustWait(2)
		expect.Equal(t, "the misspelt job", typo.State, queue.Dead)
	})
}
