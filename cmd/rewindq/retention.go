package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

func retentionCommand(a *app) *cobra.Command {
	var keep queue.Retention
	cmd := &cobra.Command{
		Use:   "retention [DURATION|off]",
		Short: "Show or set how long finished jobs are kept",
		Long: `Show or set how long finished jobs are kept. By default they are kept for ever.

The setting is stored in the queue. From then on, any process that has the queue
open for writing prunes the succeeded and cancelled jobs that are older.`,
		Example: `  rewindq retention
  rewindq retention 30d --dead
  rewindq retention off`,
		Args: upTo(1),
		RunE: a.action(func(ctx context.Context, args []string) (err error) {
			if len(args) > 0 {
				keep.OlderThan, err = argument("retention", args[0], parse.Retention)
				if err != nil {
					return err
				}
			}
			switch {
			case keep.Dead && keep.OlderThan == 0:
				return usageErrorf("--dead needs a duration, like: %s", a.suggest("retention", "30d", "--dead"))
			case len(args) == 0:
				return a.look(ctx, a.showRetention)
			}
			return a.set(ctx, keep.OlderThan == 0, func(ctx context.Context, q *queue.Queue) error {
				if err := q.SetRetention(ctx, keep); err != nil {
					return err
				}
				return a.showRetention(context.WithoutCancel(ctx), q)
			})
		}),
	}
	cmd.Flags().BoolVar(&keep.Dead, "dead", false, "prune dead jobs too")
	return cmd
}

func (a *app) showRetention(ctx context.Context, q *queue.Queue) error {
	settings, err := q.Settings(ctx)
	if err != nil {
		return err
	}
	keep := settings.Retention
	return a.print(keep, func() { a.out.Linef("Retention: %s", words.Retention(keep.OlderThan, keep.Dead)) })
}
