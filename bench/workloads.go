package main

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	batchSize  = 1000
	maxWaiting = 1024
	sizedJobs  = 50_000 // enough that a file's fixed cost and growth steps hardly show
)

// A workload yields one figure for a system.
type workload struct {
	name, about   string
	target        float64 // times the best peer
	unit          unit
	run           load
	forGuest      bool
	forCluster    bool
	clusterTarget float64
}

type load func(context.Context, *trial) (float64, error)

var workloads = []workload{
	{name: "W1", about: "enqueue, one caller", target: 1.3, unit: jobsPerSecond, run: enqueueing(1, 1)},
	{name: "W2", about: "enqueue, 64 callers", target: 4, unit: jobsPerSecond, run: enqueueing(64, 1), forGuest: true, forCluster: true},
	{name: "W3", about: "enqueue, 1,000 a call", target: 3, unit: jobsPerSecond, run: enqueueing(1, batchSize)},
	{name: "W4-1", about: "drain, 1 worker", target: 1.3, unit: jobsPerSecond, run: draining(1), forGuest: true},
	{name: "W4-16", about: "drain, 16 workers", target: 8, unit: jobsPerSecond, run: draining(16), forGuest: true},
	{name: "W4-256", about: "drain, 256 workers", target: 6, unit: jobsPerSecond, run: draining(256), forGuest: true},
	{name: "W5", about: "64 producers, 64 workers", target: 20, unit: jobsPerSecond, run: flowing(0), forGuest: true, forCluster: true, clusterTarget: 1},
	{name: "W6", about: "enqueue to start, idle", target: 1.3, unit: microseconds, run: pickupLatency},
	{name: "size", about: "disk per finished job", target: 1, unit: bytesPerJob, run: finishJobs},
}

func (w workload) suits(c contender) bool {
	return (w.forGuest || c.role != guest) && (w.forCluster || c.role != clustered) && (w.unit != bytesPerJob || !c.unsized)
}

func (w workload) targetOf(c contender) float64 {
	return map[role]float64{embedded: w.target, guest: 1.0 / 3, clustered: w.clusterTarget}[c.role]
}

func enqueueing(callers, jobsPerCall int) load {
	return func(ctx context.Context, t *trial) (float64, error) {
		return t.rate(ctx, &t.enqueued, func(ctx context.Context) error {
			return repeat(ctx, callers, func() error { return t.enqueue(jobsPerCall) })
		})
	}
}

func draining(workers int) load {
	return func(ctx context.Context, t *trial) (float64, error) {
		// Nothing drains faster than it fills in batches, so filling for longer would only slow the benchmark.
		filling, cancel := context.WithTimeout(ctx, t.duration)
		defer cancel()
		if err := t.fill(filling, t.backlog); err != nil {
			return 0, err
		}
		return t.rate(ctx, &t.handled, func(ctx context.Context) error { return t.drain(ctx, workers) })
	}
}

// fill enqueues the given number of jobs, or as many as it can before ctx ends.
func (t *trial) fill(ctx context.Context, jobs int) error {
	for ; jobs > 0 && ctx.Err() == nil; jobs -= batchSize {
		if err := t.enqueue(min(jobs, batchSize)); err != nil {
			return err
		}
	}
	return nil
}

// drain works until ctx ends or no job is left.
func (t *trial) drain(ctx context.Context, workers int) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	backlog := t.enqueued.Load()
	return t.work(ctx, workers, func(jobs int64) {
		if jobs == backlog {
			stop()
		}
	})
}

// flowing runs until the given number of jobs have started or, if that is 0, for the run's duration.
func flowing(jobs int) load {
	return func(ctx context.Context, t *trial) (float64, error) {
		flow := func(ctx context.Context) error { return t.flow(ctx, int64(jobs)) }
		if jobs == 0 {
			return t.rate(ctx, &t.handled, flow)
		}
		elapsed, err := timed(func() error { return flow(ctx) })
		return float64(t.handled.Load()) / elapsed.Seconds(), err
	}
}

func (t *trial) flow(ctx context.Context, lastJob int64) error {
	const producers, workers = 64, 64
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	waiting := make(chan struct{}, maxWaiting)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return t.work(ctx, workers, func(jobs int64) {
			if jobs == lastJob {
				stop()
			}
			select {
			case <-waiting:
			default: // The job is from a backlog, which stays level if it waits for a new one.
				select {
				case <-waiting:
				case <-ctx.Done():
				}
			}
		})
	})
	group.Go(func() error {
		return repeat(ctx, producers, func() error {
			select {
			case waiting <- struct{}{}:
				return t.enqueue(1)
			case <-ctx.Done():
				return nil
			}
		})
	})
	return group.Wait()
}

// finishJobs returns their number. Their size shows only once the queue is closed.
func finishJobs(ctx context.Context, t *trial) (float64, error) {
	if err := t.fill(ctx, min(sizedJobs, t.backlog)); err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute) // A lost job would keep the drain from ending.
	defer cancel()
	err := t.drain(ctx, 256)
	return float64(t.handled.Load()), errors.Join(err, ctx.Err())
}
