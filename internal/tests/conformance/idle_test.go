package conformance_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAnIdleQueueWritesNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		var names []string
		for i := range 50 {
			names = append(names, fmt.Sprint("queue ", i))
			q.MustEnqueue("task", nil, queue.InQueue(names[i]), queue.Delay(time.Hour))
		}
		q.Start(q.WorkerFor("task", succeed, worker.Queues(names...)))
		q.AwaitWorkers(1)
		before := q.Commits.Load()
		for range 60 {
			q.Clock.Advance(time.Second)
			expect.Fails(t, q.Cancel(q.Ctx, 0), queue.ErrNotFound) // The writer takes a turn at the new time.
		}
		expect.Equal(t, "commits in a minute", q.Commits.Load()-before, 0)
	})
}
