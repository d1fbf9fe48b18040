package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestStatsMeasureEachQueueAndTheWhole(t *testing.T) {
	const second = queue.Seconds(time.Second)
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("task", 2, queue.InQueue("worked"))
		q.MustEnqueue("task", nil, queue.InQueue("backlog"), queue.Delay(time.Second))
		q.MustEnqueue("task", nil, queue.InQueue("backlog"), queue.Delay(time.Hour))
		q.Drain(q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
			q.Clock.Advance(time.Duration(job.ID) * 2 * time.Second)
			return map[int64]error{2: errBoom}[job.ID]
		}, worker.Queues("worked"), worker.Concurrency(1)))

		for range 2 {
			stats := q.MustStats()
			expect.Equal(t, "by queue", stats.Queues, map[string]queue.Counts{
				"worked":  {Succeeded: 1, Retrying: 1, Retries: 1, MeanRun: 3 * second},
				"backlog": {Queued: 2, Due: 1, OldestDue: 5 * second},
			})
			expect.Equal(t, "in all", stats.Counts, queue.Counts{
				Queued: 2, Succeeded: 1, Retrying: 1, Retries: 1, MeanRun: 3 * second, Due: 1, OldestDue: 5 * second,
			})
			expect.Equal(t, "seq", stats.Seq, int64(len(q.MustEvents(0))))
			q.Restart()
		}
	})
}
