package conformance_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
)

func (q *rig) limit(limit queue.Limit) {
	q.t.Helper()
	q.ok(q.SetLimit(q.ctx, queue.DefaultQueue, limit))
}

func realClock(c *backend.Config) { c.Clock = clockwork.NewRealClock() }

// expectRate checks that no span of per holds more than rate starts, and returns the starts.
func (q *rig) expectRate(rate int, per time.Duration) []queue.Event {
	q.t.Helper()
	starts := q.events(0, queue.OfKind(queue.EventClaimed))
	for i := rate; i < len(starts); i++ {
		if span := starts[i].Time.Sub(starts[i-rate].Time); span < per {
			q.t.Errorf("%d jobs started within %s, the last being job %d", rate+1, span, starts[i].Job)
		}
	}
	return starts
}

func TestAPausedQueueHoldsOnlyItsOwnJobs(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.ok(q.Pause(q.ctx, "mail"))
		q.enqueueAll(request(queue.InQueue("mail"), queue.Priority(9)), request())
		q.restart()
		q.expectRuns(2)
		q.expectFinding(1, "paused", `"mail"`)
		q.start(q.workerFor("task", succeed))
		q.awaitWorkers(1)
		q.ok(q.Resume(q.ctx, "mail"))
		equal(t, "state", q.wait(1).State, queue.Succeeded)
	})
}

func TestAPauseLetsRunningJobsFinish(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		g, _ := q.startGate("task")
		receive(q, g.started)
		q.ok(q.Pause(q.ctx, queue.DefaultQueue))
		q.enqueue("task", nil)
		g.outcome <- nil
		equal(t, "state", q.wait(1).State, queue.Succeeded)
		q.expectIn(queue.Queued, 2)
	})
}

func TestAConcurrencyLimitHoldsAcrossWorkers(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.limit(queue.Limit{Concurrency: 2})
		q.restart()
		q.enqueueN("task", 5)
		g, _ := q.startGate("task")
		receive(q, g.started)
		receive(q, g.started)
		q.enqueue("task", nil, queue.InQueue("free"))
		equal(t, "the other queue's job", receive(q, g.started), 6)
		q.expectRuns()
		q.expectFinding(3, "queue_concurrency", "2 running jobs")

		q.limit(queue.Limit{Concurrency: 3})
		equal(t, "the job let in by a higher limit", receive(q, g.started), 3)
		q.expectIn(queue.Queued, 4, 5)
		q.limit(queue.Limit{})
		receive(q, g.started)
		receive(q, g.started)
		q.expectIn(queue.Running, upTo(6)...)
	})
}

func TestAPerKeyConcurrencyLetsSeveralOfAKeyRun(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.limit(queue.Limit{Concurrency: 2, PerKey: true})
		q.restart()
		q.enqueueN("task", 3, queue.Key("a"))
		q.enqueueN("task", 3, queue.Key("b"))
		q.enqueueN("task", 3)
		g, _ := q.startGate("task")
		receive(q, g.started)
		q.expectIn(queue.Queued, 3, 6)
		for range 9 {
			g.outcome <- nil
		}
		q.wait(3)
		q.wait(6)
	})
}

func TestARateHoldsAcrossRestarts(t *testing.T) {
	eachRestart(t, func(_ *testing.T, q *rig) {
		q.limit(queue.Limit{Rate: 2, Per: time.Minute})
		q.enqueueN("task", 5)
		q.enqueue("task", nil, queue.InQueue("free"))
		q.expectRuns(1, 2, 6)
		q.stayDown(time.Minute - 1)
		q.expectRuns()
		q.expectFinding(3, "queue_rate", "2 per 1m")
		q.ok(q.Compact(q.ctx))
		q.expectRuns()
		q.advance(1)
		q.expectRuns(3, 4)
	})
}

func TestAPerKeyRateHoldsUpNoOtherKey(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.limit(queue.Limit{Rate: 1, Per: time.Hour, PerKey: true})
		q.enqueueN("task", 2, queue.Key("a"))
		q.enqueueAll(request(queue.Key("b")), request(), request())
		q.expectRuns(1, 3, 4, 5)
		q.restart()
		q.enqueue("task", nil, queue.Key("b"))
		q.expectRuns()
		q.expectFinding(6, "key_rate", `"b"`, "1 per 1h")
		q.start(q.workerFor("task", succeed))
		q.awaitWorkers(1)
		q.clock.Advance(time.Hour)
		equal(t, "the start", q.wait(2).StartedAt, epoch.Add(time.Hour))
		q.wait(6)
	})
}

func TestPriorityOrderAndARateBothHold(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.limit(queue.Limit{Rate: 5})
		var requests []queue.Request
		for i := range 100 {
			requests = append(requests, request(queue.Priority(i%4)))
		}
		jobs := q.enqueueAll(requests...)
		slices.SortStableFunc(jobs, func(a, b queue.Job) int { return cmp.Compare(b.Priority, a.Priority) })
		want := slices.Insert(ids(jobs), 50, 101)

		q.start(q.workerFor("task", succeed))
		for second, due := range slices.Collect(slices.Chunk(want, 5)) {
			for _, id := range due {
				equal(t, "the start", q.wait(id).StartedAt, epoch.Add(time.Duration(second)*time.Second))
			}
			if second == 9 {
				q.enqueue("task", nil, queue.Priority(10))
			}
			q.clock.Advance(time.Second)
		}
		var order []int64
		for _, start := range q.expectRate(5, time.Second) {
			order = append(order, start.Job)
		}
		equal(t, "order", order, want)
	})
}

func TestDrainWaitsOutARateInRealTime(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.limit(queue.Limit{Rate: 2, Per: 50 * time.Millisecond})
		q.enqueueN("task", 7)
		q.expectRuns(upTo(7)...)
		equal(t, "starts", len(q.expectRate(2, 50*time.Millisecond)), 7)
	}, realClock)
}

func TestAClockSetBackDoesNotStallARate(t *testing.T) {
	eachRestart(t, func(_ *testing.T, q *rig) {
		q.limit(queue.Limit{Rate: 1, Per: time.Minute})
		q.enqueueN("task", 3)
		q.expectRuns(1)
		q.advance(-24 * time.Hour)
		q.expectRuns()
		q.advance(time.Minute)
		q.expectRuns(2)
	})
}
