package main

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

func workersCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "workers",
		Short: "List the connected workers and what they are running",
		Long: `List the connected workers and what they are running.

A silent worker has missed its heartbeats: it may be frozen or cut off.`,
		Example: `  rewindq workers
  rewindq workers -o json | jq '.running[].id'`,
		Args: needs(),
		RunE: a.looking(func(ctx context.Context, q *queue.Queue) error {
			workers, err := q.Workers(ctx)
			if err != nil {
				return err
			}
			stats, err := q.Stats(ctx)
			if err != nil {
				return err
			}
			var holding string
			if stats.Running > 0 {
				holding = ", though one that is suspended or has died holds " + words.Count(stats.Running, "job")
			}
			return listing[queue.WorkerStatus]{
				empty: "No workers are connected" + holding + ". Start one with: " + a.suggest("work", "--exec", "TASK=COMMAND"),
				columns: []display.Column{
					{Title: "WORKER"}, {Title: "BUILD", Max: 40}, {Title: "STATUS"}, {Title: "TASKS", Max: 80},
					{Title: "QUEUES", Max: 40}, {Title: "SLOTS", Right: true}, {Title: "RUNNING", Max: 100},
				},
				row: workerRow,
			}.print(a, each(workers))
		}),
	}
}

func workerRow(w queue.WorkerStatus) []display.Span {
	status := display.Green.Text("idle")
	if w.Silent {
		status = display.Red.Text("silent for " + words.Duration(time.Since(w.LastSeen)))
	} else if len(w.Running) > 0 {
		status = display.Cyan.Text("busy")
	}
	slots := "?" // until this owner has heard from it
	if w.Concurrency > 0 {
		slots = strconv.Itoa(w.Concurrency)
	}
	running := make([]string, len(w.Running))
	for i, job := range w.Running {
		running[i] = fmt.Sprintf("job %d (%s)", job.ID, words.Duration(time.Since(job.StartedAt)))
	}
	return []display.Span{
		display.Text(w.Name), display.Text(w.Version), status, display.Text(strings.Join(w.Tasks, ", ")),
		display.Text(cmp.Or(strings.Join(w.Queues, ", "), "all")), display.Textf("%d/%s", len(w.Running), slots),
		display.Text(strings.Join(running, ", ")),
	}
}
