package main

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"
)

// pickupLatency returns the median microseconds from an enqueue call to its handler's start.
func pickupLatency(ctx context.Context, t *trial) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, t.duration)
	defer cancel()
	var latencies []float64
	starts := make(chan time.Time, 1)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		return t.work(ctx, 1, func(int64) {
			select {
			case starts <- time.Now():
			case <-ctx.Done():
			}
		})
	})
	group.Go(func() error {
		return repeat(ctx, 1, func() error {
			// The pause lets the queue fall idle, and varies so as not to fall in step with a poll.
			time.Sleep(2*time.Millisecond + rand.N(2*time.Millisecond))
			called := time.Now()
			if err := t.enqueue(1); err != nil {
				return err
			}
			select {
			case started := <-starts:
				latencies = append(latencies, float64(started.Sub(called))/float64(time.Microsecond))
			case <-ctx.Done():
			}
			return nil
		})
	})
	if err := group.Wait(); err != nil {
		return 0, err
	}
	if len(latencies) == 0 {
		return 0, errors.New("no job started in time; use a longer -duration")
	}
	return median(latencies), nil
}
