package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestJobsAreClaimedByPriorityThenRunTimeThenID(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("a", nil, queue.Priority(-1))
		q.MustEnqueue("b", nil)
		q.MustEnqueue("a", nil, queue.InQueue("other"))
		q.MustEnqueue("a", nil, queue.RunAt(epoch.Add(-time.Hour)))
		q.MustEnqueue("b", nil, queue.Priority(5), queue.InQueue("other"))
		q.MustEnqueue("a", nil, queue.Priority(9), queue.Delay(time.Second))
		var order []int64
		record := func(_ context.Context, job *rawJob) error {
			order = append(order, job.ID)
			return nil
		}
		w := q.WorkerFor("a", record, worker.Concurrency(1))
		testqueue.Handle(w, "b", record)
		q.Drain(w)
		expect.Equal(t, "the order", order, []int64{5, 4, 2, 3, 1})
	})
}

func TestDistantJobsDoNotRunEarly(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.Start(q.WorkerFor("task", succeed, worker.Concurrency(1)))
		for _, due := range []time.Time{epoch.AddDate(0, 0, 25), epoch.AddDate(200, 0, 0)} {
			id := q.MustEnqueue("task", nil, queue.RunAt(due), queue.Priority(1)).ID
			q.Clock.Advance(due.Sub(q.Now()) - time.Second)
			q.MustWait(q.MustEnqueue("task", nil).ID) // The worker has passed the distant job over.
			q.ExpectStory(id, "enqueued")
			q.Clock.Advance(time.Second)
			expect.Equal(t, "its start", q.MustWait(id).StartedAt, due)
		}
	})
}

func TestAWorkerKeepsToItsQueues(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for _, name := range []string{"default", "mail", "images", "video"} {
			q.MustEnqueue("task", nil, queue.InQueue(name))
		}
		q.Drain(q.WorkerFor("task", succeed, worker.Queues("mail", "video")))
		expect.Equal(t, "jobs run", ids(q.MustList(queue.Filter{State: queue.Succeeded})), []int64{2, 4})
		q.Drain(q.WorkerFor("task", succeed))
		expect.Equal(t, "jobs run by a worker of all queues", q.MustStats().Succeeded, 4)
	})
}
