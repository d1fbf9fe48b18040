package main

import (
	"context"
	"sync"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

func exportCommand(a *app) *cobra.Command {
	var follow bool
	cmd := &cobra.Command{
		Use:   "export FILE",
		Short: "Copy the queue into a SQLite file",
		Long: `Copy the queue into the tables jobs, events and attempts of a SQLite file.

The file appears whole or not at all. It replaces an earlier export, and never
any other file.`,
		Example: `  rewindq export jobs.sqlite
  sqlite3 jobs.sqlite 'select task_name, state, count(*) from jobs group by 1, 2'
  rewindq export jobs.sqlite --follow`,
		Args: needs("file"),
		RunE: a.onDestination(func(ctx context.Context, path string) error {
			return a.look(ctx, func(ctx context.Context, q *queue.Queue) error {
				if follow {
					return a.followExport(ctx, q, path)
				}
				return a.export(ctx, q, path)
			})
		}),
	}
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "keep the file current, until interrupted")
	return cmd
}

func (a *app) export(ctx context.Context, q *queue.Queue, path string) error {
	summary, err := withProgress("Exporting", func(progress *display.Progress) (sqlexport.Summary, error) {
		return sqlexport.Export(ctx, q, path, sqlexport.WithProgress(progress.Set))
	})
	if err != nil {
		return err
	}
	return a.print(summary, func() {
		a.out.Linef("Exported %s and %s to %s", words.Count(summary.Jobs, "job"), words.Count(summary.Events, "event"), path)
	})
}

func (a *app) followExport(ctx context.Context, q *queue.Queue, path string) error {
	a.say(display.Textf("Keeping %s current; interrupt to stop", path))
	progress := display.StartProgress("Catching up")
	caughtUp := sync.OnceFunc(progress.Stop)
	defer caughtUp()
	return sqlexport.Follow(ctx, q, path, sqlexport.WithProgress(func(done, total int64) {
		progress.Set(done, total)
		if done >= total {
			caughtUp()
		}
	}))
}
