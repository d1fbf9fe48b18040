package conformance_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestJobsOfAKeyRunOneAtATimeInIDOrder(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		const keys, jobs = 5, 200
		var mu sync.Mutex
		running, last := map[string]bool{}, map[string]int64{}
		handler := func(_ context.Context, job *rawJob) error {
			mu.Lock()
			if running[job.Key] || job.ID < last[job.Key] {
				t.Errorf("job %d overlaps or overtakes job %d", job.ID, last[job.Key])
			}
			running[job.Key], last[job.Key] = true, job.ID
			mu.Unlock()
			_, err := q.Stats(q.Ctx) // Takes long enough for others to start.
			mu.Lock()
			defer mu.Unlock()
			running[job.Key] = false
			return err
		}
		for range 3 {
			q.Start(q.WorkerFor("task", handler))
		}
		var requests []queue.Request
		for i := range jobs {
			requests = append(requests, request(queue.Key(fmt.Sprint(i%keys)), queue.Priority(i), queue.InQueue(fmt.Sprint(i%3))))
		}
		for _, job := range q.MustEnqueueMany(requests...) {
			expect.Equal(t, "state", q.MustWait(job.ID).State, queue.Succeeded)
		}
	})
}

func TestACancelledJobKeepsItsKeyUntilItsHandlerReturns(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("task", 2, queue.Key("k"))
		g, _ := q.startGate("task")
		expect.Receive(q.T, g.started)
		q.OK(q.Cancel(q.Ctx, 1))
		expect.Fails(t, expect.Receive(q.T, g.stopped), worker.ErrCancelled)
		q.expectRuns()
		q.expectFinding(2, "key_running", "job 1")
		g.outcome <- nil
		expect.Equal(t, "the next job", expect.Receive(q.T, g.started), 2)
	})
}

func TestAKillDuringAHeadsLastAttemptLetsTheNextStart(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for range 2 {
			q.MustEnqueue("task", false, queue.Key("k"), queue.MaxAttempts(1))
		}
		q.killDuring(oneJob)
		q.Start(q.WorkerFor("task", succeed))
		q.MustWait(2)
		var story []string
		for _, e := range q.MustEvents(0, queue.OfKind(queue.EventClaimed, queue.EventDead, queue.EventSucceeded)) {
			story = append(story, fmt.Sprint(e.Job, " ", e.Kind))
		}
		expect.Equal(t, "events", story, []string{"1 claimed", "1 dead", "2 claimed", "2 succeeded"})
		q.ExpectStory(1, "enqueued claimed failed:lost dead:exhausted")
	}, briefLease)
}

func TestADelayedHeadWakesAWaitingWorker(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueueMany(request(queue.Key("k"), queue.Delay(time.Hour)), request(queue.Key("k")), request())
		q.Start(q.WorkerFor("task", succeed, worker.Concurrency(4)))
		q.MustWait(3)
		q.expectIn(queue.Queued, 1, 2)
		q.Clock.Advance(time.Hour)
		expect.Equal(t, "the second job's start", q.MustWait(2).StartedAt, epoch.Add(time.Hour))
	}, briefLease)
}
