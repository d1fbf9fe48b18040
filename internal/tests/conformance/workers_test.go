package conformance_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestRunOnceRunsAtMostOneJob(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		w := q.workerFor("task", returning(errBoom))
		equal(t, "a job ran in an empty queue", q.runOnce(w), false)
		q.enqueueN("task", 2)
		equal(t, "a job ran", q.runOnce(w), true)
		q.expectStory(1, "enqueued claimed failed:error retried")
		q.expectStory(2, "enqueued")
	})
}

func TestDrainRunsWhatItsHandlersEnqueueButNothingLater(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil, queue.Delay(time.Second))
		q.enqueue("task", nil)
		q.drain(q.workerFor("task", func(ctx context.Context, job *rawJob) error {
			if job.ID == 5 {
				return nil
			}
			return errorOf(q.Enqueue(ctx, "task", nil))
		}))
		equal(t, "jobs run", ids(q.list(queue.Filter{State: queue.Succeeded})), []int64{2, 3, 4, 5})
	})
}

func TestConcurrencyBoundsTheJobsRunning(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueueN("default", 20)
		q.enqueueN("three", 20, queue.InQueue("three"))
		sixteen, _ := q.startGate("default", worker.Queues("default"))
		three, _ := q.startGate("three", worker.Queues("three"), worker.Concurrency(3))
		receive(q, sixteen.started)
		three.outcome <- nil
		for range 4 {
			receive(q, three.started)
		}
		queues := q.stats().Queues
		equal(t, "running by default", queues["default"].Running, 16)
		equal(t, "running with three slots", queues["three"].Running, 3)
	})
}

func TestSeveralWorkersRunEachJobOnce(t *testing.T) {
	const jobs = 500
	eachMode(t, func(t *testing.T, q *rig) {
		var runs [jobs + 1]atomic.Int32
		for range 3 {
			q.start(q.workerFor("task", func(_ context.Context, job *rawJob) error {
				runs[job.ID].Add(1)
				return nil
			}))
		}
		q.enqueueN("task", jobs)
		for _, id := range upTo(jobs) {
			equal(t, "the state", q.wait(id).State, queue.Succeeded)
			equal(t, "runs", runs[id].Load(), 1)
		}
	}, checkpointEvery(100))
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
		q.enqueue("task", 7)
		q.drain(q.workerFor("task", returning(errBoom), worker.Use(named("a"), named("b")), worker.Use(named("c"))))
		equal(t, "calls", calls, []string{"a 7", "b 7", "c 7"})
		q.expectStory(1, "enqueued claimed failed:error dead:permanent")
	})
}

func TestWorkersListsWhoIsRunningWhat(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		equal(t, "workers at first", len(q.workers()), 0)
		q.enqueue("resize", nil, queue.InQueue("images"))
		g, stopBusy := q.startGate("resize", worker.Name("busy"), worker.Queues("images"), worker.Concurrency(2))
		receive(q, g.started)
		stopIdle := q.start(q.workerFor("mail", succeed, worker.Name("idle")))
		q.awaitWorkers(2)

		var got [][]any
		for _, w := range q.workers() {
			got = append(got, []any{w.Name, w.Tasks, w.Queues, w.Concurrency, w.Running})
		}
		equal(t, "workers", got, [][]any{
			{"busy", []string{"resize"}, []string{"images"}, 2, []queue.RunningJob{{ID: 1, Task: "resize", Attempt: 1, StartedAt: epoch}}},
			{"idle", []string{"mail"}, []string{}, 16, []queue.RunningJob{}},
		})
		g.outcome <- nil
		stopBusy()
		stopIdle()
		equal(t, "workers at the end", len(q.workers()), 0)
	})
}
