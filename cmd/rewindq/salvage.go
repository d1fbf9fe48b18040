package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

type salvaged struct {
	File string `json:"file"`
	Jobs int64  `json:"jobs"`
	queue.Losses
}

func salvageCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "salvage NEWFILE",
		Short: "Copy what can be saved of a damaged queue to a new one",
		Long: `Copy what can be saved of a damaged queue to a new one, and list what cannot: the
events and jobs that are lost, and the jobs that may run again. It works even if no
other command can open the queue, and never changes it. Stop its processes first.`,
		Example: `  rewindq salvage saved.db
  rewindq salvage saved.db -o json > losses.json`,
		Args: needs("file"),
		RunE: a.onDestination(func(ctx context.Context, path string) error {
			if a.isRemote() {
				return usageErrorf("a salvage reads the queue's file, not a server; run it on the machine that has the file, with --db PATH")
			}
			ctx, stopWatching := watchInterrupts(ctx, a.onSecondInterrupt)
			defer stopWatching()
			result, err := withProgress("Salvaging", func(*display.Progress) (salvaged, error) { return salvage(ctx, a.db(), path) })
			if err != nil {
				return err
			}
			return a.print(result, func() {
				a.out.Linef("Saved %s to %s", words.Count(result.Jobs, "job"), result.File)
				printLosses(a.out, &result.Losses)
			})
		}),
	}
}

func salvage(ctx context.Context, path, newPath string) (salvaged, error) {
	losses, err := queue.Salvage(ctx, path, newPath)
	if err != nil {
		return salvaged{}, err
	}
	q, err := queue.Open(newPath, queue.ReadOnly())
	if err != nil {
		return salvaged{}, err
	}
	defer q.Close()
	stats, err := q.Stats(context.WithoutCancel(ctx)) // What was done must be told.
	return salvaged{newPath, stats.Total(), losses}, err
}

func printLosses(out *display.Printer, l *queue.Losses) {
	if l.None() {
		out.Linef("Nothing is lost.")
	}
	list := func(what string, ids queue.IDSet) {
		if len(ids) > 0 {
			out.Linef("%s: %s", what, ranges(ids))
		}
	}
	list("Events lost", l.Events)
	if l.EarlierEvents > 0 {
		out.Linef("Events lost before the horizon: %d of them", l.EarlierEvents)
	}
	if l.EndUnknown {
		out.Linef("The end of the log cannot be told, so the latest events may be lost.")
	}
	list("Jobs lost, which may not have run", l.Jobs)
	if l.JobsFrom != 0 {
		out.Linef("Jobs from %d on, if there were any, are lost without a trace.", l.JobsFrom)
	}
	list("Jobs lost, which had finished", l.FinishedJobs)
	list("Jobs that may run again", l.MayRunAgain)
	list("Jobs that stay finished, with part of their histories lost", l.Mended)
	list("Jobs cancelled, since a job that they wait for is lost or cancelled", l.Cancelled)
	if l.Settings {
		out.Linef("A setting may be lost: check pauses, limits, schedules, schemas and retention.")
	}
}

func ranges(ids queue.IDSet) string {
	parts := make([]string, len(ids))
	for i, r := range ids {
		parts[i] = decimal(r.First)
		if r.Last > r.First {
			parts[i] += "-" + decimal(r.Last)
		}
	}
	return strings.Join(parts, ", ")
}
