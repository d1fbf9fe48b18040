package conformance_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAnIdleQueueWritesNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		var names []string
		for i := range 50 {
			names = append(names, fmt.Sprint("queue ", i))
			q.enqueue("task", nil, queue.InQueue(names[i]), queue.Delay(time.Hour))
		}
		q.start(q.workerFor("task", succeed, worker.Queues(names...)))
		q.awaitWorkers(1)
		before := q.commits.Load()
		for range 60 {
			q.clock.Advance(time.Second)
			fails(t, q.Cancel(q.ctx, 0), queue.ErrNotFound) // The writer takes a turn at the new time.
		}
		equal(t, "commits in a minute", q.commits.Load()-before, 0)
	})
}
