package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"github.com/rewindq/rewindq/queue"
)

// A sweep goes through a whole history.
type sweep struct {
	name   string
	onCopy bool // it changes the file, so it gets the backup
	run    func(context.Context, *queue.Queue) error
}

func sweepsOf(f fixture, backup string) []sweep {
	dead := f.jobs / deadEvery
	return []sweep{
		{name: "Verify", run: func(ctx context.Context, q *queue.Queue) error { return q.Verify(ctx) }},
		{name: "List with Search", run: func(ctx context.Context, q *queue.Queue) error {
			return expectItems(q.List(ctx, queue.Filter{Search: "connection refused"}), dead/2)
		}},
		{name: "Errors", run: func(ctx context.Context, q *queue.Queue) error {
			groups, err := q.Errors(ctx, queue.ErrorFilter{})
			var found int64
			for _, group := range groups {
				found += group.Dead
			}
			return errors.Join(err, expect("dead jobs", found, dead))
		}},
		{name: "Backup", run: func(ctx context.Context, q *queue.Queue) error { return q.Backup(ctx, backup) }},
		{name: "Rebuild", onCopy: true, run: func(ctx context.Context, q *queue.Queue) error { return q.Rebuild(ctx) }},
		{name: "Prune", onCopy: true, run: func(ctx context.Context, q *queue.Queue) error {
			pruned, err := q.Prune(ctx, queue.PruneOptions{})
			return errors.Join(err, expect("jobs pruned", pruned, f.jobs-dead))
		}},
		{name: "Compact", onCopy: true, run: func(ctx context.Context, q *queue.Queue) error { return q.Compact(ctx) }},
	}
}

// measureSweeps runs each once: it is long enough to be its own average.
func measureSweeps(ctx context.Context, s settings, out io.Writer) error {
	f, err := s.history(ctx, s.finished)
	if err != nil {
		return err
	}
	printFigures(out, "history", humanize.Comma(f.jobs)+" jobs", "events", float64(f.events))
	return inFolder(s.dir, func(dir string) error { return timeSweeps(ctx, f, filepath.Join(dir, "backup.db"), out) })
}

func timeSweeps(ctx context.Context, f fixture, backup string, out io.Writer) error {
	for _, s := range sweepsOf(f, backup) {
		path := f.path
		if s.onCopy {
			path = backup
		}
		err := withQueue(path, func(q *queue.Queue) error {
			peakHeap := watchHeap()
			elapsed, err := timed(func() error { return s.run(ctx, q) })
			if peak := peakHeap(); err == nil {
				printFigures(out, s.name, "speed", eventsPerSecond, float64(f.events)/elapsed.Seconds())
				printFigures(out, "", "peak heap", mebibytes, peak/(1<<20))
			}
			return err
		})
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}
