package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// A limitChange holds the flags of limit. One that was not given is zero.
type limitChange struct {
	rate          parse.Frequency
	concurrency   int
	perKey, clear bool
}

func limitCommand(a *app) *cobra.Command {
	var change limitChange
	cmd := &cobra.Command{
		Use:   "limit QUEUE",
		Short: "Show or set a queue's rate and concurrency limits",
		Long: `Limit how fast a named queue's jobs start and how many run at once, across all
workers. A flag that is not given keeps its value; with none, the limits are shown.

A queue has one limit of its own and, with --per-key, one for each key in it.
--clear removes one of the two, before any --rate or --concurrency is set.`,
		Example: `  rewindq limit mail --rate 100/m --concurrency 4
  rewindq limit api --per-key --rate 5/10s
  rewindq limit mail --clear`,
		Args: needs("queue"),
		RunE: a.onQueue(func(ctx context.Context, name string) error {
			if change == (limitChange{perKey: change.perKey}) {
				return a.look(ctx, func(ctx context.Context, q *queue.Queue) error { return a.showLimits(ctx, q, name) })
			}
			return a.set(ctx, change.rate.Times == 0 && change.concurrency == 0, func(ctx context.Context, q *queue.Queue) error {
				current, err := queueSettings(ctx, q, name)
				if err != nil {
					return err
				}
				if err := q.SetLimit(ctx, name, change.appliedTo(current)); err != nil {
					return err
				}
				return a.showLimits(context.WithoutCancel(ctx), q, name)
			})
		}),
	}
	flags := cmd.Flags()
	parsedFlag(flags, "rate", "start at most `N/SPAN` attempts, like 10/s, 100/m or 5/10s", parse.Rate, into(&change.rate))
	parsedFlag(flags, "concurrency", "run at most `N` jobs at once", parse.AtLeast(1), into(&change.concurrency))
	flags.BoolVar(&change.perKey, "per-key", false, "limit each key, and not the queue as a whole")
	flags.BoolVar(&change.clear, "clear", false, "remove the limit")
	return cmd
}

func (c limitChange) appliedTo(current queue.QueueSettings) queue.Limit {
	var kept queue.StoredLimit
	switch {
	case c.clear:
	case c.perKey:
		kept = current.PerKey
	default:
		kept = current.Limit
	}
	return queue.Limit{
		Concurrency: cmp.Or(c.concurrency, kept.Concurrency), PerKey: c.perKey,
		Rate: cmp.Or(c.rate.Times, kept.Rate), Per: cmp.Or(c.rate.Per, kept.Per.Duration()),
	}
}

func (a *app) showLimits(ctx context.Context, q *queue.Queue, name string) error {
	set, err := queueSettings(ctx, q, name)
	if err != nil {
		return err
	}
	return a.print(set, func() { a.out.Linef("Limits of queue %s: %s", name, cmp.Or(words.Limits(set), "none")) })
}

// queueSettings returns what is set on one named queue, which may be nothing.
func queueSettings(ctx context.Context, q *queue.Queue, name string) (queue.QueueSettings, error) {
	settings, err := q.Settings(ctx)
	for _, set := range settings.Queues {
		if set.Queue == name {
			return set, nil
		}
	}
	return queue.QueueSettings{Queue: name}, err
}
