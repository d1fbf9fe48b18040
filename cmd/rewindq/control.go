package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/queue"
)

func retryCommand(a *app) *cobra.Command {
	c := &control{
		app: a, apply: (*queue.Queue).Retry, applyAll: (*queue.Queue).RetryAll,
		verb: "retry", doing: "Retrying", done: "Retried",
	}
	cmd := &cobra.Command{
		Use:   "retry ID... | --all FILTER...",
		Short: "Run dead, cancelled or retrying jobs again now",
		Long: `Make jobs due now, with as many attempts again as they were enqueued with.
Their histories are kept, and their attempt numbers keep rising.

--all takes the dead jobs that the filters match, or those in --state. If it is
interrupted, running it again does the rest.

A job that cannot be retried does not stop the others, but the exit status is 1.`,
		Example: `  rewindq retry 12 15
  rewindq retry --all --search 'connection refused' --dry-run
  rewindq retry --all --task send_email --spread 10m`,
		RunE: a.action(c.run),
	}
	c.addTo(a, cmd)
	parsedFlag(cmd.Flags(), "spread", "make the jobs of --all due evenly over `DURATION`", parse.Duration, asOption(&c.options, queue.Spread))
	return cmd
}

func cancelCommand(a *app) *cobra.Command {
	c := &control{
		app: a, apply: (*queue.Queue).Cancel, applyAll: (*queue.Queue).CancelAll,
		verb: "cancel", doing: "Cancelling", done: "Cancelled",
	}
	cmd := &cobra.Command{
		Use:   "cancel ID... | --all FILTER...",
		Short: "Cancel unfinished jobs",
		Long: `Cancel jobs, and those that wait for them. A running job is stopped, and none
starts again unless it is retried. --all takes the unfinished jobs that the filters match.

A job that has finished does not stop the others, but the exit status is 1.`,
		Example: `  rewindq cancel 12 15
  rewindq cancel --all --queue bulk --dry-run`,
		RunE: a.action(c.run),
	}
	c.addTo(a, cmd)
	return cmd
}

// A control is something done to each of a list of jobs, or to all that match.
type control struct {
	*app
	selection
	apply    func(*queue.Queue, context.Context, int64) error
	applyAll func(*queue.Queue, context.Context, queue.Filter, ...queue.BulkOption) (queue.BulkResult, error)

	verb, doing, done string
}

func (c *control) run(ctx context.Context, args []string) (err error) {
	if c.all {
		return c.changeUnless(c.dryRun)(ctx, c.runAll)
	}
	ids := make([]int64, len(args))
	for i, arg := range args {
		ids[i], err = argument("id", arg, parse.ID)
		if err != nil {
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

func (c *control) applyTo(ctx context.Context, q *queue.Queue, id int64) error {
	if err := c.apply(q, ctx, id); errors.Is(err, queue.ErrFinished) || errors.Is(err, queue.ErrNotRetryable) {
		return fmt.Errorf("%w\nSee where it stands with: %s", err, c.suggest("explain", decimal(id)))
	} else if err != nil {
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
	return errors.Is(err, queue.ErrNotFound) || errors.Is(err, queue.ErrFinished) ||
		errors.Is(err, queue.ErrNotRetryable) || errors.Is(err, queue.ErrConflict)
}
