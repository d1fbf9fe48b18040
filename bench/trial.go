package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync/atomic"
	"time"
)

// A trial is one run of a workload on a new queue. It counts what goes in and
// what comes out, to hold against what the system has stored.
type trial struct {
	settings
	system                     system
	enqueued, handled, garbled atomic.Int64
}

// measure returns the figure of one trial.
func measure(ctx context.Context, s settings, w workload, c contender) (float64, error) {
	dir, err := os.MkdirTemp(s.dir, "bench-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	t := &trial{settings: s}
	t.system, err = c.open(ctx, dir)
	if err != nil {
		return 0, err
	}
	if err := syncDisk(dir); err != nil {
		return 0, errors.Join(err, t.system.close())
	}
	figure, err := w.run(ctx, t)
	if err == nil {
		err = t.audit(ctx)
	}
	if err := errors.Join(err, t.system.close(), ctx.Err()); err != nil {
		return 0, err
	}
	if w.unit == bytesPerJob {
		size, err := diskUsage(dir)
		return float64(size) / figure, err
	}
	return figure, nil
}

// audit fails if a job was lost, ran twice, or ran without its completion being stored.
func (t *trial) audit(ctx context.Context) error {
	stored, err := t.system.count(ctx)
	enqueued, handled := t.enqueued.Load(), t.handled.Load()
	switch {
	case err != nil:
		return err
	case t.garbled.Load() > 0:
		return fmt.Errorf("%d payloads did not reach the handler whole", t.garbled.Load())
	case stored != counts{unfinished: enqueued - handled, finished: handled}:
		return fmt.Errorf("%d jobs were acknowledged and %d handled, but %d are stored as finished and %d as unfinished",
			enqueued, handled, stored.finished, stored.unfinished)
	}
	return nil
}

// enqueue adds n jobs in one call, which is never cut short: its outcome would be unknown.
func (t *trial) enqueue(n int) error {
	t.enqueued.Add(int64(n))
	if n == 1 {
		return t.system.enqueue(context.Background(), newPayload())
	}
	jobs := make([]payload, n)
	for i := range jobs {
		jobs[i] = newPayload()
	}
	return t.system.enqueueMany(context.Background(), jobs)
}

// work calls started as each job starts, with the number of jobs so far.
func (t *trial) work(ctx context.Context, workers int, started func(jobs int64)) error {
	return t.system.work(ctx, workers, func(job payload) {
		if len(job.Text) != textBytes {
			t.garbled.Add(1)
		}
		started(t.handled.Add(1))
	})
}

// rate gives load a context that lasts the run's duration, and returns how fast
// done rose. The clock runs until load returns, with all its work stored.
func (s settings) rate(ctx context.Context, done *atomic.Int64, load func(context.Context) error) (float64, error) {
	elapsed, err := timed(func() error {
		ctx, cancel := context.WithTimeout(ctx, s.duration)
		defer cancel()
		return load(ctx)
	})
	return float64(done.Load()) / elapsed.Seconds(), err
}

func timed(do func() error) (time.Duration, error) {
	runtime.GC() // The garbage of one run is not the next one's cost.
	began := time.Now()
	err := do()
	return time.Since(began), err
}
