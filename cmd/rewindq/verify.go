package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

type verified struct {
	OK   bool  `json:"ok"`
	Jobs int64 `json:"jobs"`
	Seq  int64 `json:"seq"`
}

func verifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check the queue's file for damage",
		Long: `Check every page and checksum, replay the whole log, and compare the outcome
with the jobs as they stand. The queue goes on working meanwhile.

If anything differs, the exit status is 1 and the error says where. If no process has
the queue open, it also lists all the events and jobs that the damage has hit.`,
		Example: "  rewindq verify --db backup.db",
		Args:    needs(),
		RunE: a.action(func(ctx context.Context, _ []string) error {
			return a.withLosses(ctx, a.look(ctx, func(ctx context.Context, q *queue.Queue) error {
				stats, err := q.Stats(ctx) // first, so that all it counts gets checked
				if err != nil {
					return err
				}
				result, err := withProgress("Verifying "+words.Count(stats.Seq, "event"), func(*display.Progress) (verified, error) {
					return verified{OK: true, Jobs: stats.Total(), Seq: stats.Seq}, q.Verify(ctx)
				})
				if err != nil {
					return err
				}
				return a.print(result, func() {
					a.out.Line(display.Green.Text("OK"),
						display.Textf(": the log is sound up to event %d, and replays to the same %s", result.Seq, words.Count(result.Jobs, "job")))
				})
			}))
		}),
	}
}

// withLosses reports damage together with all that it has cost, if no process keeps the file from being searched.
func (a *app) withLosses(ctx context.Context, err error) error {
	if !errors.Is(err, queue.ErrDamaged) {
		return err
	}
	a.report(err)
	losses, err := withProgress("Searching the file", func(*display.Progress) (queue.Losses, error) { return queue.AssessLosses(ctx, a.db()) })
	if err == nil {
		a.log.Linef("A salvage would find:")
		printLosses(a.log, &losses)
		a.log.Flush()
	}
	return errReported
}
