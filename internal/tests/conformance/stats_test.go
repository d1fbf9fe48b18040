package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestStatsMeasureEachQueueAndTheWhole(t *testing.T) {
	const second = queue.Seconds(time.Second)
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueueN("task", 2, queue.InQueue("worked"))
		q.enqueue("task", nil, queue.InQueue("backlog"), queue.Delay(time.Second))
		q.enqueue("task", nil, queue.InQueue("backlog"), queue.Delay(time.Hour))
		q.drain(q.workerFor("task", func(_ context.Context, job *rawJob) error {
			q.clock.Advance(time.Duration(job.ID) * 2 * time.Second)
			return map[int64]error{2: errBoom}[job.ID]
		}, worker.Queues("worked"), worker.Concurrency(1)))

		for range 2 {
			stats := q.stats()
			equal(t, "by queue", stats.Queues, map[string]queue.Counts{
				"worked":  {Succeeded: 1, Retrying: 1, Retries: 1, MeanRun: 3 * second},
				"backlog": {Queued: 2, Due: 1, OldestDue: 5 * second},
			})
			equal(t, "in all", stats.Counts, queue.Counts{
				Queued: 2, Succeeded: 1, Retrying: 1, Retries: 1, MeanRun: 3 * second, Due: 1, OldestDue: 5 * second,
			})
			equal(t, "seq", stats.Seq, int64(len(q.events(0))))
			q.restart()
		}
	})
}
