package conformance_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestRunOnceRunsAtMostOneJob(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		w := q.WorkerFor("task", testqueue.Returning(errBoom))
		expect.Equal(t, "a job ran in an empty queue", q.RunOnce(w), false)
		q.EnqueueN("task", 2)
		expect.Equal(t, "a job ran", q.RunOnce(w), true)
		q.ExpectStory(1, "enqueued claimed failed:error retried")
		q.ExpectStory(2, "enqueued")
	})
}

func TestDrainRunsWhatItsHandlersEnqueueButNothingLater(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil, queue.Delay(time.Second))
		q.MustEnqueue("task", nil)
		q.Drain(q.WorkerFor("task", func(ctx context.Context, job *rawJob) error {
			if job.ID == 5 {
				return nil
			}
			return expect.ErrorOf(q.Enqueue(ctx, "task", nil))
		}))
		expect.Equal(t, "jobs run", ids(q.MustList(queue.Filter{State: queue.Succeeded})), []int64{2, 3, 4, 5})
	})
}

func TestConcurrencyBoundsTheJobsRunning(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("default", 20)
		q.EnqueueN("three", 20, queue.InQueue("three"))
		sixteen, _ := q.startGate("default", worker.Queues("default"))
		three, _ := q.startGate("three", worker.Queues("three"), worker.Concurrency(3))
		expect.Receive(q.T, sixteen.started)
		three.outcome <- nil
		for range 4 {
			expect.Receive(q.T, three.started)
		}
		queues := q.MustStats().Queues
		expect.Equal(t, "running by default", queues["default"].Running, 16)
		expect.Equal(t, "running with three slots", queues["three"].Running, 3)
	})
}

func TestSeveralWorkersRunEachJobOnce(t *testing.T) {
	const jobs = 500
	eachMode(t, func(t *testing.T, q *rig) {
		var runs [jobs + 1]atomic.Int32
		for range 3 {
			q.Start(q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
				runs[job.ID].Add(1)
				return nil
			}))
		}
		q.EnqueueN("task", jobs)
		for _, id := range upTo(jobs) {
			expect.Equal(t, "the state", q.MustWait(id).State, queue.Succeeded)
			expect.Equal(t, "runs", runs[id].Load(), 1)
		}
	}, testqueue.CheckpointEvery(100))
}

func TestMiddlewareWrapsHandlersFirstOutermost(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		var calls []string
		named := func(name string) worker.Middleware {
			return func(next worker.Handler) worker.Handler {
				return func(ctx context.Context, job *rawJob) error {
					calls = append(calls, name+" "+string(job.Payload))
					return worker.Permanent(next(ctx, job))
				}
			}
		}
		q.MustEnqueue("task", 7)
		q.Drain(q.WorkerFor("task", testqueue.Returning(errBoom), worker.Use(named("a"), named("b")), worker.Use(named("c"))))
		expect.Equal(t, "calls", calls, []string{"a 7", "b 7", "c 7"})
		q.ExpectStory(1, "enqueued claimed failed:error dead:permanent")
	})
}

func TestWorkersListsWhoIsRunningWhat(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		expect.Equal(t, "workers at first", len(q.MustWorkers()), 0)
		q.MustEnqueue("resize", nil, queue.InQueue("images"))
		g, stopBusy := q.startGate("resize", worker.Name("busy"), worker.Queues("images"), worker.Concurrency(2))
		expect.Receive(q.T, g.started)
		stopIdle := q.Start(q.WorkerFor("mail", succeed, worker.Name("idle")))
		q.AwaitWorkers(2)

		var got [][]any
		for _, w := range q.MustWorkers() {
			got = append(got, []any{w.Name, w.Tasks, w.Queues, w.Concurrency, w.Running})
		}
		expect.Equal(t, "workers", got, [][]any{
			{"busy", []string{"resize"}, []string{"images"}, 2, []queue.RunningJob{{ID: 1, Task: "resize", Attempt: 1, StartedAt: epoch}}},
			{"idle", []string{"mail"}, []string{}, 16, []queue.RunningJob{}},
		})
		g.outcome <- nil
		stopBusy()
		stopIdle()
		expect.Equal(t, "workers at the end", len(q.MustWorkers()), 0)
	})
}
