package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// measureBacklog shows what unfinished jobs cost in memory and in time to open.
func measureBacklog(ctx context.Context, s settings, out io.Writer) error {
	dir, scratch, err := s.folders()
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	f, err := build(ctx, dir, "backlog", s.queued, addQueued)
	if err != nil {
		return err
	}
	var rates, sizes []float64
	for range s.runs {
		before, began := liveHeapBytes(), time.Now()
		err := withQueue(f.path, func(q *queue.Queue) error {
			stats, err := q.Stats(ctx) // The jobs count as open once they are known to be due.
			rates = append(rates, float64(f.jobs)/time.Since(began).Seconds())
			sizes = append(sizes, (liveHeapBytes()-before)/float64(f.jobs))
			return errors.Join(err, expect("due jobs", stats.Due, f.jobs))
		})
		if err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "%d runs, %d queued jobs\n\n", s.runs, f.jobs)
	printHeader(out)
	printFigures(out, "backlog", "open", jobsPerSecond, rates...)
	printFigures(out, "", "heap per job", bytesPerJob, sizes...)
	return nil
}
