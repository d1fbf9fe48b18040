package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

func compactCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "compact",
		Short: "Give the space of pruned jobs back to the file system",
		Long: `Copy the log to a new file, and put that in the old one's place. The disk needs
room for both. The queue goes on working, and an interrupt changes nothing.`,
		Example: "  rewindq prune --older-than 30d && rewindq compact",
		Args:    needs(),
		RunE: a.action(func(ctx context.Context, _ []string) error {
			return a.change(ctx, rewrite{a, (*queue.Queue).Compact, "Compacting", "Compacted"}.run)
		}),
	}
}

func rebuildCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "rebuild",
		Short: "Derive all else in the file afresh from its events",
		Long: `Derive the jobs, counts and indexes afresh from the log, in a new file. This mends
any damage outside the events themselves, even if no other command can open the queue.`,
		Example: "  rewindq verify || rewindq rebuild",
		Args:    needs(),
		RunE: a.action(func(ctx context.Context, _ []string) error {
			return a.open(ctx, rewrite{a, (*queue.Queue).Rebuild, "Rebuilding", "Rebuilt"}.run, queue.MustExist(), queue.Repair())
		}),
	}
}

// A rewrite replaces the queue's file with a new one that holds the same log.
type rewrite struct {
	*app
	apply       func(*queue.Queue, context.Context) error
	doing, done string
}

type rewritten struct {
	Jobs        int64 `json:"jobs"`
	BytesBefore int64 `json:"bytes_before"`
	BytesAfter  int64 `json:"bytes_after"`
}

func (r rewrite) run(ctx context.Context, q *queue.Queue) error {
	before, err := q.Stats(ctx)
	if err != nil {
		return err
	}
	after, err := withProgress(r.doing, func(*display.Progress) (queue.Stats, error) {
		if err := r.apply(q, ctx); err != nil {
			return queue.Stats{}, err
		}
		return q.Stats(context.WithoutCancel(ctx)) // What was done must be told.
	})
	if err != nil {
		return err
	}
	return r.print(rewritten{after.Total(), before.FileBytes, after.FileBytes}, func() {
		r.out.Linef("%s %s: %s before, %s after", r.done, words.Count(after.Total(), "job"),
			words.Bytes(before.FileBytes), words.Bytes(after.FileBytes))
	})
}
