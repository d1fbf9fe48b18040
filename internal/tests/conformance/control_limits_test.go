package conformance_test

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

func (q *rig) limit(limit queue.Limit) {
	q.T.Helper()
	q.OK(q.SetLimit(q.Ctx, queue.DefaultQueue, limit))
}

// expectRate checks that no span of per holds more than rate starts, and returns the starts.
func (q *rig) expectRate(rate int, per time.Duration) []queue.Event {
	q.T.Helper()
	starts := q.MustEvents(0, queue.OfKind(queue.EventClaimed))
	for i := rate; i < len(starts); i++ {
		if span := starts[i].Time.Sub(starts[i-rate].Time); span < per {
			q.T.Errorf("%d jobs started within %s, the last being job %d", rate+1, span, starts[i].Job)
		}
	}
	return starts
}

func TestAPausedQueueHoldsOnlyItsOwnJobs(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.OK(q.Pause(q.Ctx, "mail"))
		q.MustEnqueueMany(request(queue.InQueue("mail"), queue.Priority(9)), request())
		q.Restart()
		q.expectRuns(2)
		q.expectFinding(1, "paused", `"mail"`)
		q.Start(q.WorkerFor("task", succeed))
		q.AwaitWorkers(1)
		q.OK(q.Resume(q.Ctx, "mail"))
		expect.Equal(t, "state", q.MustWait(1).State, queue.Succeeded)
	})
}

func TestAConcurrencyLimitHoldsAcrossWorkers(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.limit(queue.Limit{Concurrency: 2})
		q.Restart()
		q.EnqueueN("task", 5)
		g, _ := q.startGate("task")
		expect.Receive(q.T, g.started)
		expect.Receive(q.T, g.started)
		q.MustEnqueue("task", nil, queue.InQueue("free"))
		expect.Equal(t, "the other queue's job", expect.Receive(q.T, g.started), 6)
		q.expectRuns()
		q.expectFinding(3, "queue_concurrency", "2 running jobs")

		q.limit(queue.Limit{Concurrency: 3})
		expect.Equal(t, "the job let in by a higher limit", expect.Receive(q.T, g.started), 3)
		q.expectIn(queue.Queued, 4, 5)
		q.limit(queue.Limit{})
		expect.Receive(q.T, g.started)
		expect.Receive(q.T, g.started)
		q.expectIn(queue.Running, upTo(6)...)
	})
}

func TestAPerKeyRateHoldsUpNoOtherKey(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.limit(queue.Limit{Rate: 1, Per: time.Hour, PerKey: true})
		q.EnqueueN("task", 2, queue.Key("a"))
		q.MustEnqueueMany(request(queue.Key("b")), request(), request())
		q.expectRuns(1, 3, 4, 5)
		q.Restart()
		q.MustEnqueue("task", nil, queue.Key("b"))
		q.expectRuns()
		q.expectFinding(6, "key_rate", `"b"`, "1 per 1h")
		q.Start(q.WorkerFor("task", succeed))
		q.AwaitWorkers(1)
		q.Clock.Advance(time.Hour)
		expect.Equal(t, "the start", q.MustWait(2).StartedAt, epoch.Add(time.Hour))
		q.MustWait(6)
	})
}

func TestPriorityOrderAndARateBothHold(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.limit(queue.Limit{Rate: 5})
		var requests []queue.Request
		for i := range 100 {
			requests = append(requests, request(queue.Priority(i%4)))
		}
		jobs := q.MustEnqueueMany(requests...)
		slices.SortStableFunc(jobs, func(a, b queue.Job) int { return cmp.Compare(b.Priority, a.Priority) })
		want := slices.Insert(ids(jobs), 50, 101)

		q.Start(q.WorkerFor("task", succeed))
		for second, due := range slices.Collect(slices.Chunk(want, 5)) {
			for _, id := range due {
				expect.Equal(t, "the start", q.MustWait(id).StartedAt, epoch.Add(time.Duration(second)*time.Second))
			}
			if second == 9 {
				q.MustEnqueue("task", nil, queue.Priority(10))
			}
			q.Clock.Advance(time.Second)
		}
		var order []int64
		for _, start := range q.expectRate(5, time.Second) {
			order = append(order, start.Job)
		}
		expect.Equal(t, "order", order, want)
	})
}

func TestDrainWaitsOutARateInRealTime(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.limit(queue.Limit{Rate: 2, Per: 50 * time.Millisecond})
		q.EnqueueN("task", 7)
		q.expectRuns(upTo(7)...)
		expect.Equal(t, "starts", len(q.expectRate(2, 50*time.Millisecond)), 7)
	}, testqueue.RealClock)
}

func TestAClockSetBackDoesNotStallARate(t *testing.T) {
	eachRestart(t, func(_ *testing.T, q *rig) {
		q.limit(queue.Limit{Rate: 1, Per: time.Minute})
		q.EnqueueN("task", 3)
		q.expectRuns(1)
		q.Advance(-24 * time.Hour)
		q.expectRuns()
		q.Advance(time.Minute)
		q.expectRuns(2)
	})
}
