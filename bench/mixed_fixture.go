package main

import (
	"context"

	"github.com/rewindq/rewindq/queue"
)

const (
	laterQueue = "later" // of a mixed fixture's unfinished jobs
	rareKey    = "rare"  // of its last job
	minMixed   = 1000    // jobs: with fewer, some lists would be empty
)

// mixedBatch holds the payloads of one bulk enqueue.
var mixedBatch = func() (payloads []any) {
	for n := range int64(batchSize) {
		payloads = append(payloads, historyJob(n).Payload)
	}
	return payloads
}()

// finishedOf is how many of a mixed fixture's jobs, the first ones, have finished.
func finishedOf(jobs int64) int64 { return jobs * 9 / 10 }

func addMixed(ctx context.Context, q *queue.Queue, first, last int64) error {
	finished := finishedOf(last)
	if first <= finished+1 {
		if err := addFinished(ctx, q, first, finished); err != nil {
			return err
		}
	}
	return enqueueRange(ctx, q, max(first, finished+1), last, func(id int64) queue.Request {
		job := historyJob(id)
		job.Options = append(mixedOptions(), queue.InQueue(laterQueue))
		if id == last {
			job.Options = append(job.Options, queue.Key(rareKey))
		}
		return job
	})
}
