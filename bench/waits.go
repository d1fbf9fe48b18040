package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// measureWaits shows how long each sweep holds up a caller.
func measureWaits(ctx context.Context, s settings, out io.Writer) error {
	f, err := s.history(ctx, s.finished)
	if err != nil {
		return err
	}
	nothing := sweep{name: "nothing", run: func(context.Context, *queue.Queue) error {
		time.Sleep(s.duration)
		return nil
	}}
	return f.withCopy(ctx, s.dir, func(q *queue.Queue, dir string) error {
		for _, sweep := range slices.Insert(sweepsOf(f, filepath.Join(dir, "backup.db")), 0, nothing) {
			if err := syncDisk(dir); err != nil {
				return err
			}
			longest, err := longestEnqueueBeside(ctx, q, sweep)
			if err != nil {
				return fmt.Errorf("enqueue beside %s: %w", sweep.name, err)
			}
			printFigures(out, "enqueue beside "+sweep.name, "longest wait", microseconds, float64(longest.Microseconds()))
		}
		return nil
	})
}

// longestEnqueueBeside enqueues a job each millisecond, or as soon as the last has been answered.
func longestEnqueueBeside(ctx context.Context, q *queue.Queue, s sweep) (longest time.Duration, _ error) {
	swept := make(chan error, 1)
	go func() { swept <- s.run(ctx, q) }()
	for tick := time.Tick(time.Millisecond); ; <-tick {
		began := time.Now()
		_, err := rewindqTask.Enqueue(ctx, q, newPayload())
		longest = max(longest, time.Since(began))
		if err != nil || len(swept) > 0 {
			return longest, errors.Join(err, <-swept)
		}
	}
}
