package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/queue"
)

func retryCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "retry ID...",
		Short: "Run dead, cancelled or retrying jobs again now",
		Long: `Make jobs due now, with as many attempts again as they were enqueued with.
Their histories are kept, and their attempt numbers keep rising.

A job that cannot be retried does not stop the others, but the exit status is 1.`,
		Example: "  rewindq retry 12 15",
		Args:    needsAtLeast("id"),
		RunE:    a.action(control{a, (*queue.Queue).Retry, "Retried"}.run),
	}
}

func cancelCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "cancel ID...",
		Short: "Cancel unfinished jobs",
		Long: `Cancel jobs. A running job is stopped, and none starts again unless it is retried.

A job that has finished does not stop the others, but the exit status is 1.`,
		Example: "  rewindq cancel 12 15",
		Args:    needsAtLeast("id"),
		RunE:    a.action(control{a, (*queue.Queue).Cancel, "Cancelled"}.run),
	}
}

// A control is something done to each of a list of jobs.
type control struct {
	*app
	apply func(q *queue.Queue, ctx context.Context, id int64) error
	done  string
}

func (c control) run(ctx context.Context, args []string) (err error) {
	ids := make([]int64, len(args))
	for i, arg := range args {
		if ids[i], err = jobID(arg); err != nil {
			return err
		}
	}
	return c.change(ctx, func(ctx context.Context, q *queue.Queue) (outcome error) {
		for _, id := range ids {
			if err := c.applyTo(ctx, q, id); isRefusal(err) {
				c.report(err)
				outcome = errReported
			} else if err != nil {
				return err
			}
		}
		return outcome
	})
}

func (c control) applyTo(ctx context.Context, q *queue.Queue, id int64) error {
	if err := c.apply(q, ctx, id); err != nil {
		return err
	}
	job, err := q.Get(context.WithoutCancel(ctx), id) // What was done must be told.
	if err != nil {
		return err
	}
	return c.print(job, func() { c.out.Linef("%s job %d: %s", c.done, id, job.Task) })
}

// isRefusal reports whether err concerns one job, and not the queue.
func isRefusal(err error) bool {
	return errors.Is(err, queue.ErrNotFound) || errors.Is(err, queue.ErrFinished) || errors.Is(err, queue.ErrNotRetryable)
}
