package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestJobsAreClaimedByPriorityThenRunTimeThenID(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("a", nil, queue.Priority(-1))
		q.enqueue("b", nil)
		q.enqueue("a", nil, queue.InQueue("other"))
		q.enqueue("a", nil, queue.RunAt(epoch.Add(-time.Hour)))
		q.enqueue("b", nil, queue.Priority(5), queue.InQueue("other"))
		q.enqueue("a", nil, queue.Priority(9), queue.Delay(time.Second))
		var order []int64
		record := func(_ context.Context, job *rawJob) error {
			order = append(order, job.ID)
			return nil
		}
		w := q.workerFor("a", record, worker.Concurrency(1))
		handle(w, "b", record)
		q.drain(w)
		equal(t, "the order", order, []int64{5, 4, 2, 3, 1})
	})
}

func TestDistantJobsDoNotRunEarly(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.start(q.workerFor("task", succeed, worker.Concurrency(1)))
		for _, due := range []time.Time{epoch.AddDate(0, 0, 25), epoch.AddDate(200, 0, 0)} {
			id := q.enqueue("task", nil, queue.RunAt(due), queue.Priority(1)).ID
			q.clock.Advance(due.Sub(q.now()) - time.Second)
			q.wait(q.enqueue("task", nil).ID) // The worker has passed the distant job over.
			q.expectStory(id, "enqueued")
			q.clock.Advance(time.Second)
			equal(t, "its start", q.wait(id).StartedAt, due)
		}
	})
}

func TestAWorkerKeepsToItsQueues(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for _, name := range []string{"default", "mail", "images", "video"} {
			q.enqueue("task", nil, queue.InQueue(name))
		}
		q.drain(q.workerFor("task", succeed, worker.Queues("mail", "video")))
		equal(t, "jobs run", ids(q.list(queue.Filter{State: queue.Succeeded})), []int64{2, 4})
		q.drain(q.workerFor("task", succeed))
		equal(t, "jobs run by a worker of all queues", q.stats().Succeeded, 4)
	})
}
