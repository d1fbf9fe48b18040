package main

import (
	"context"
	"path/filepath"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const rewindqFile = "rewindq.db"

var rewindqTask = queue.NewTask[payload]("noop")

type rewindq struct{ queue *queue.Queue }

func openRewindq(_ context.Context, dir string) (system, error) {
	q, err := queue.Open(filepath.Join(dir, rewindqFile), queue.WithLogger(quietLogger))
	return rewindq{q}, err
}

func (r rewindq) enqueue(ctx context.Context, job payload) error {
	_, err := rewindqTask.Enqueue(ctx, r.queue, job)
	return err
}

func (r rewindq) enqueueMany(ctx context.Context, jobs []payload) error {
	_, err := rewindqTask.EnqueueMany(ctx, r.queue, jobs)
	return err
}

func (r rewindq) work(ctx context.Context, workers int, handle func(payload)) error {
	w := worker.New(r.queue, worker.Concurrency(workers))
	worker.Handle(w, rewindqTask, func(_ context.Context, job *worker.Job[payload]) error {
		handle(job.Payload)
		return nil
	})
	return w.Run(ctx)
}

func (r rewindq) library() *queue.Queue { return r.queue }

func (r rewindq) count(ctx context.Context) (counts, error) {
	stats, err := r.queue.Stats(ctx)
	return countsOf(stats.Counts), err
}

func countsOf(c queue.Counts) counts {
	return counts{unfinished: c.Total() - c.Succeeded, finished: c.Succeeded}
}

func (r rewindq) close() error { return r.queue.Close() }
