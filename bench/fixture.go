package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

const (
	deadEvery = 250 // 0.4% of a history's jobs are dead
	roundJobs = 10_000
)

// A fixture is a closed queue that was built ahead of its measurements.
type fixture struct {
	path         string
	jobs, events int64
}

// A builder adds the jobs numbered first to last.
type builder func(ctx context.Context, q *queue.Queue, first, last int64) error

// build goes on from whatever an earlier run has left in dir.
func build(ctx context.Context, dir, name string, jobs int, add builder) (fixture, error) {
	f := fixture{path: filepath.Join(dir, fmt.Sprintf("%s-%d.db", name, jobs)), jobs: int64(jobs)}
	err := withQueue(f.path, func(q *queue.Queue) error {
		stats, err := q.Stats(ctx)
		if err != nil {
			return err
		}
		if stats.Total() < f.jobs {
			fmt.Fprintln(os.Stderr, "building", f.path)
		}
		if err := add(ctx, q, stats.Total()+1, f.jobs); err != nil {
			return err
		}
		stats, err = q.Stats(ctx)
		f.events = stats.Seq
		return errors.Join(err, expect("jobs in "+f.path, stats.Total(), f.jobs))
	})
	return f, err
}

func withQueue(path string, use func(*queue.Queue) error, options ...queue.OpenOption) error {
	q, err := queue.Open(path, append(options, queue.WithLogger(nil))...) // Its failures are planned.
	if err != nil {
		return err
	}
	return errors.Join(use(q), q.Close())
}

// folders returns one for fixtures, and one that the caller removes. Without -keep they are the same.
func (s settings) folders() (fixtures, scratch string, err error) {
	if s.keep != "" {
		if err := os.MkdirAll(s.keep, 0o700); err != nil {
			return "", "", err
		}
	}
	scratch, err = os.MkdirTemp(s.dir, "bench-")
	if s.keep != "" {
		return s.keep, scratch, err
	}
	return scratch, scratch, err
}

func expect(what string, got, want int64) error {
	if got != want {
		return fmt.Errorf("%s: got %d, want %d", what, got, want)
	}
	return nil
}

var historyTasks = []string{"send_email", "charge_card", "resize_image", "sync_account", "build_report", "call_webhook", "index_page"}

type order struct {
	Order int64  `json:"order"`
	Note  string `json:"note,omitempty"`
}

// historyJob has a payload of about 16 bytes (40% of jobs), 100 (50%), 500 (9%) or 4,000 (1%).
func historyJob(id int64) queue.Request {
	var note int
	switch percentile := id * 37 % 100; {
	case percentile == 99:
		note = 4000
	case percentile >= 90:
		note = 475
	case percentile >= 40:
		note = 75
	}
	return queue.Request{
		Task: historyTasks[id%int64(len(historyTasks))], Payload: order{id, noise[int(id)%(len(noise)-note):][:note]},
		Options: []queue.Option{queue.Backoff(0, 0)},
	}
}

func handleOrder(_ context.Context, job *worker.Job[order]) error {
	switch job.ID % (2 * deadEvery) {
	case 0:
		return fmt.Errorf("order %d: dial tcp 10.0.0.%d:443: connection refused", job.ID, job.ID%251)
	case deadEvery:
		return fmt.Errorf("order %d has no address", job.ID)
	}
	return nil
}

func addFinished(ctx context.Context, q *queue.Queue, first, last int64) error {
	w := worker.New(q, worker.Concurrency(256))
	for _, task := range historyTasks {
		worker.Handle(w, queue.NewTask[order](task), handleOrder)
	}
	for ; ; first += roundJobs {
		// Draining first also finishes a round that was interrupted.
		if err := w.Drain(ctx); err != nil || first > last {
			return err
		}
		if err := enqueueRange(ctx, q, first, min(first+roundJobs-1, last), historyJob); err != nil {
			return err
		}
	}
}

func addQueued(ctx context.Context, q *queue.Queue, first, last int64) error {
	return enqueueRange(ctx, q, first, last, func(int64) queue.Request {
		return queue.Request{Task: rewindqTask.Name(), Payload: newPayload()}
	})
}
