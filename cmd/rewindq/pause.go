package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

func pauseCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "pause QUEUE",
		Short: "Keep a queue's jobs from starting",
		Long: `Keep a named queue's jobs from starting, on all workers, until it is resumed.
Running jobs go on, and more can be enqueued.`,
		Example: "  rewindq pause default",
		Args:    needs("queue"),
		RunE: a.onQueue(func(ctx context.Context, name string) error {
			return a.open(ctx, func(ctx context.Context, q *queue.Queue) error {
				if err := q.Pause(ctx, name); err != nil {
					return err
				}
				return a.printPause(context.WithoutCancel(ctx), q, name)
			})
		}),
	}
}

func resumeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "resume QUEUE",
		Short:   "Let a paused queue's jobs start again",
		Example: "  rewindq resume default",
		Args:    needs("queue"),
		RunE: a.onQueue(func(ctx context.Context, name string) error {
			return a.change(ctx, func(ctx context.Context, q *queue.Queue) error {
				before, err := queueSettings(ctx, q, name)
				if err != nil {
					return err
				}
				if err := q.Resume(ctx, name); err != nil {
					return err
				}
				after := before
				after.Paused = false
				return a.print(after, func() {
					if before.Paused {
						a.out.Linef("Resumed queue %s", after.Queue)
					} else {
						a.out.Linef("Queue %s was not paused", after.Queue)
					}
				})
			})
		}),
	}
}

// printPause counts the jobs held back, since pausing a misspelt name succeeds too.
func (a *app) printPause(ctx context.Context, q *queue.Queue, name string) error {
	settings, err := queueSettings(ctx, q, name)
	if err != nil {
		return err
	}
	stats, err := q.Stats(ctx)
	if err != nil {
		return err
	}
	counts := stats.Queues[name]
	return a.print(settings, func() {
		a.out.Linef("Paused queue %s: %s held back, %d still running", name,
			words.Count(counts.Queued+counts.Waiting+counts.Retrying, "job"), counts.Running)
	})
}
