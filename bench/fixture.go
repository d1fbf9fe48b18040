package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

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

// withCopy leaves the fixture as it is, and removes the copy afterwards.
func (f fixture) withCopy(ctx context.Context, parent string, use func(q *queue.Queue, dir string) error) error {
	return inFolder(parent, func(dir string) error {
		path := filepath.Join(dir, rewindqFile)
		if err := withQueue(f.path, func(q *queue.Queue) error { return q.Backup(ctx, path) }); err != nil {
			return err
		}
		return withQueue(path, func(q *queue.Queue) error { return use(q, dir) })
	})
}

// inFolder gives use a new folder, and removes it afterwards.
func inFolder(parent string, use func(dir string) error) error {
	dir, err := os.MkdirTemp(parent, "bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return use(dir)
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

func expectSucceeded(ctx context.Context, q *queue.Queue, want int64) error {
	stats, err := q.Stats(ctx)
	return errors.Join(err, expect("jobs succeeded", stats.Succeeded, want))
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

// addShuffled gives the jobs random run times in the past, so that they are claimed in no order of their ids.
func addShuffled(ctx context.Context, q *queue.Queue, first, last int64) error {
	return enqueueRange(ctx, q, first, last, func(int64) queue.Request {
		return rewindqTask.Request(newPayload(), queue.RunAt(time.Now().Add(-rand.N(30*24*time.Hour))))
	})
}
