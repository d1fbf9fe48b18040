package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

type pruned struct {
	Jobs   int64 `json:"jobs"`
	DryRun bool  `json:"dry_run"`
}

func pruneCommand(a *app) *cobra.Command {
	var options queue.PruneOptions
	cmd := &cobra.Command{
		Use:   "prune --older-than DURATION",
		Short: "Delete old finished jobs with their histories",
		Long: `Delete succeeded and cancelled jobs, with their histories, while the queue goes on.
Dead jobs are kept for someone to look into, unless --dead is given.

New jobs use the space again; compact makes the file smaller. The part of the log
that pruning leaves gaps in is closed to --at and events.`,
		Example: `  rewindq prune --older-than 30d --dry-run
  rewindq prune --older-than 90d --dead`,
		Args: needs(),
	}
	cmd.RunE = a.action(func(ctx context.Context, _ []string) error {
		if !cmd.Flags().Changed("older-than") {
			return usageErrorf("say which jobs to delete, like --older-than 30d")
		}
		return a.changeUnless(options.DryRun)(ctx, func(ctx context.Context, q *queue.Queue) error { return a.prune(ctx, q, options) })
	})
	flags := cmd.Flags()
	parsedFlag(flags, "older-than", "delete jobs that finished at least `DURATION` ago", parse.Duration, into(&options.OlderThan))
	flags.BoolVar(&options.Dead, "dead", false, "delete dead jobs too")
	flags.BoolVar(&options.DryRun, "dry-run", false, "only count them")
	return cmd
}

func (a *app) prune(ctx context.Context, q *queue.Queue, options queue.PruneOptions) error {
	jobs, err := withProgress("Pruning", func(*display.Progress) (int64, error) { return q.Prune(ctx, options) })
	if err != nil {
		return err
	}
	return a.print(pruned{jobs, options.DryRun}, func() {
		verb := "Pruned"
		if options.DryRun {
			verb = "Would prune"
		}
		a.out.Linef("%s %s (%s)", verb, words.Count(jobs, "job"), words.PruneAge(options.OlderThan, options.Dead))
		if jobs > 0 && !options.DryRun {
			a.out.Linef("Make the file smaller with: %s", a.suggest("compact"))
		}
	})
}
