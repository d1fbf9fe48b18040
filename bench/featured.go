package main

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// tickQueue holds the jobs of schedules, which are run but not counted.
const tickQueue = "ticks"

// featured is rewindq with one feature in use.
type featured struct {
	rewindq
	feature
	settings  settings
	sent      atomic.Int64
	chainEnds [chainCount]atomic.Int64 // the ids of the latest jobs
	neverDue  int64                    // jobs that are not the trial's
}

func (f feature) opener(s settings) func(context.Context, string) (system, error) {
	return func(ctx context.Context, dir string) (system, error) {
		plain, err := openRewindq(ctx, dir)
		if err != nil {
			return nil, err
		}
		r := &featured{rewindq: plain.(rewindq), feature: f, settings: s}
		if f.prepare != nil {
			if err := f.prepare(ctx, r); err != nil {
				return nil, errors.Join(err, r.close())
			}
		}
		return r, nil
	}
}

func (r *featured) enqueue(ctx context.Context, job payload) error {
	if r.option == nil {
		return r.rewindq.enqueue(ctx, job)
	}
	n := r.sent.Add(1)
	stored, err := rewindqTask.Enqueue(ctx, r.queue, job, r.option(r, n))
	r.chainEnds[n%chainCount].Store(stored.ID)
	return err
}

func (r *featured) work(ctx context.Context, workers int, handle func(payload)) error {
	return r.newWorker(workers, func(ctx context.Context, job *worker.Job[payload]) error {
		if job.Queue != tickQueue {
			handle(job.Payload)
		}
		if r.during == nil {
			return nil
		}
		return r.during(ctx, job)
	}).Run(ctx)
}

func (r *featured) count(ctx context.Context) (counts, error) {
	stats, err := r.queue.Stats(ctx)
	all, ticks := countsOf(stats.Counts), countsOf(stats.Queues[tickQueue])
	return counts{unfinished: all.unfinished - ticks.unfinished - r.neverDue, finished: all.finished - ticks.finished}, err
}

// enqueueRange enqueues the jobs numbered first to last, in batches.
func enqueueRange(ctx context.Context, q *queue.Queue, first, last int64, request func(n int64) queue.Request) error {
	for first <= last {
		var batch []queue.Request
		for ; first <= last && len(batch) < batchSize; first++ {
			batch = append(batch, request(first))
		}
		if _, err := q.EnqueueMany(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}
