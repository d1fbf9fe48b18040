package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// measureBacklog shows what unfinished jobs cost in memory, in time to open, and to drain.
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
	shuffled, err := build(ctx, dir, "shuffled", s.queued, addShuffled)
	if err != nil {
		return err
	}
	all := []series{{contender: contender{name: "id order", role: embedded}}, {contender: contender{name: "random order", role: variant}}}
	for range s.runs {
		for i, f := range []fixture{f, shuffled} {
			rate, err := s.drainCopy(ctx, f)
			if err != nil {
				return fmt.Errorf("drain in %s: %w", all[i].name, err)
			}
			all[i].figures = append(all[i].figures, rate)
		}
	}
	printWorkload(out, "drain, 256 workers", jobsPerSecond, all)
	return nil
}

// drainCopy returns the rate of the first s.jobs jobs, or of all if that is 0.
func (s settings) drainCopy(ctx context.Context, f fixture) (rate float64, _ error) {
	err := f.withCopy(ctx, s.dir, func(q *queue.Queue, dir string) error {
		if err := errors.Join(errorOf(q.Stats(ctx)), syncDisk(dir)); err != nil {
			return err
		}
		t := &trial{system: rewindq{q}}
		t.enqueued.Store(min(cmp.Or(int64(s.jobs), f.jobs), f.jobs)) // The drain stops there.
		elapsed, err := timed(func() error { return t.drain(ctx, 256) })
		rate = float64(t.handled.Load()) / elapsed.Seconds()
		t.enqueued.Store(f.jobs)
		return errors.Join(err, t.audit(ctx))
	})
	return rate, err
}
