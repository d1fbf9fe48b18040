package conformance_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"time"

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
			_, err := q.Stats(q.ctx) // Takes long enough for others to start.
			mu.Lock()
			defer mu.Unlock()
			running[job.Key] = false
			return err
		}
		for range 3 {
			q.start(q.workerFor("task", handler))
		}
		var requests []queue.Request
		for i := range jobs {
			requests = append(requests, request(queue.Key(fmt.Sprint(i%keys)), queue.Priority(i), queue.InQueue(fmt.Sprint(i%3))))
		}
		for _, job := range q.enqueueAll(requests...) {
			equal(t, "state", q.wait(job.ID).State, queue.Succeeded)
		}
	})
}

func TestARetryingHeadBlocksItsKeyAndADeadOneDoesNot(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.enqueueN("task", 3, queue.Key("a"))
		q.enqueue("task", nil, queue.Key("b"))
		q.runOnce(q.workerFor("task", returning(errBoom)))
		q.restart()
		q.expectRuns(4)
		q.expectFinding(3, "key_order", "2 jobs", "job 1")
		q.advance(queue.DefaultBackoffBase)
		equal(t, "order", q.runDue(1), upTo(3))
		equal(t, "the jobs of the key", ids(q.list(queue.Filter{Key: "a"})), upTo(3))
	})
}

func TestACancelledJobKeepsItsKeyUntilItsHandlerReturns(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueueN("task", 2, queue.Key("k"))
		g, _ := q.startGate("task")
		receive(q, g.started)
		q.ok(q.Cancel(q.ctx, 1))
		fails(t, receive(q, g.stopped), worker.ErrCancelled)
		q.expectRuns()
		q.expectFinding(2, "key_running", "job 1")
		g.outcome <- nil
		equal(t, "the next job", receive(q, g.started), 2)
	})
}

func TestAKillDuringAHeadsLastAttemptLetsTheNextStart(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for range 2 {
			q.enqueue("task", false, queue.Key("k"), queue.MaxAttempts(1))
		}
		q.killDuringJob()
		q.start(q.workerFor("task", succeed))
		q.wait(2)
		var story []string
		for _, e := range q.events(0, queue.OfKind(queue.EventClaimed, queue.EventDead, queue.EventSucceeded)) {
			story = append(story, fmt.Sprint(e.Job, " ", e.Kind))
		}
		equal(t, "events", story, []string{"1 claimed", "1 dead", "2 claimed", "2 succeeded"})
		q.expectStory(1, "enqueued claimed failed:lost dead:exhausted")
	}, briefLease)
}

func TestADelayedHeadWakesAWaitingWorker(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueueAll(request(queue.Key("k"), queue.Delay(time.Hour)), request(queue.Key("k")), request())
		q.start(q.workerFor("task", succeed, worker.Concurrency(4)))
		q.wait(3)
		q.expectIn(queue.Queued, 1, 2)
		q.clock.Advance(time.Hour)
		equal(t, "the second job's start", q.wait(2).StartedAt, epoch.Add(time.Hour))
	}, briefLease)
}
