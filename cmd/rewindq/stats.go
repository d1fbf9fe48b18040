package main

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

func statsCommand(a *app) *cobra.Command {
	var at viewpoint
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Count the jobs in each state and each queue",
		Example: `  rewindq stats
  rewindq stats --at '1h ago'
  rewindq stats -o json | jq .oldest_due_seconds`,
		Args: needs(),
		RunE: a.action(func(ctx context.Context, _ []string) error {
			return a.lookAt(ctx, at, func(ctx context.Context, v view) error {
				stats, err := withProgress("Counting", func(*display.Progress) (queue.Stats, error) { return v.Stats(ctx) })
				if err != nil {
					return err
				}
				settings, err := v.Settings(ctx)
				if err != nil {
					return err
				}
				return a.print(statsReport{stats, settings.Queues}, func() {
					a.printStats(stats)
					a.printHolds(settings.Queues)
				})
			})
		}),
	}
	a.atFlag(cmd, &at)
	return cmd
}

type statsReport struct {
	queue.Stats
	Settings []queue.QueueSettings `json:"queue_settings,omitempty"`
}

func countSpan(style display.Style, jobs int64) display.Span {
	if jobs == 0 {
		return display.Dim.Text("0")
	}
	return style.Text(words.Number(jobs))
}

func (a *app) printStats(stats queue.Stats) {
	var fields display.Fields
	total := display.Bold.Text(words.Number(stats.Total()))
	for _, count := range words.States(stats.Counts) {
		fields.AddSpan(string(count.State), countSpan(stateStyles[count.State], count.Jobs).PadLeft(total.Width()))
	}
	fields.AddSpan("total", total)
	fields.AddSpan("", display.Span{})
	due := words.Number(stats.Due)
	if stats.Due > 0 {
		due += ", the oldest for " + words.Duration(stats.OldestDue.Duration())
	}
	fields.Add("due", display.Plain, due)
	fields.Add("retries", display.Plain, words.Number(stats.Retries))
	if stats.MeanRun > 0 {
		fields.Add("mean run", display.Plain, words.Duration(stats.MeanRun.Duration()))
	}
	fields.Add("last event", display.Plain, decimal(stats.Seq))
	if stats.Horizon > 0 {
		fields.Add("pruned", display.Plain, "the log is complete from event "+decimal(stats.Horizon))
	}
	if stats.FileBytes > 0 {
		fields.Add("file size", display.Plain, words.Bytes(stats.FileBytes))
	}
	a.out.Fields(fields)

	if _, hasDefault := stats.Queues[queue.DefaultQueue]; len(stats.Queues) > 1 || len(stats.Queues) == 1 && !hasDefault {
		a.out.Line()
		a.printQueues(stats)
	}
}

// printQueues leaves out the states that no job is in, to fit a narrow screen.
func (a *app) printQueues(stats queue.Stats) {
	totals := words.States(stats.Counts)
	columns := []display.Column{{Title: "QUEUE", Max: queue.MaxNameBytes}}
	for _, total := range totals {
		if total.Jobs > 0 {
			columns = append(columns, display.Column{Title: strings.ToUpper(string(total.State)), Right: true})
		}
	}
	table := a.out.Table(append(columns, display.Column{Title: "DUE", Right: true}, display.Column{Title: "OLDEST DUE", Right: true})...)
	defer table.Flush()
	for _, name := range slices.Sorted(maps.Keys(stats.Queues)) {
		counts := stats.Queues[name]
		row := []display.Span{display.Text(name)}
		for i, count := range words.States(counts) {
			if totals[i].Jobs > 0 {
				row = append(row, countSpan(stateStyles[count.State], count.Jobs))
			}
		}
		oldest := display.Dim.Text("-")
		if counts.Due > 0 {
			oldest = display.Text(words.Duration(counts.OldestDue.Duration()))
		}
		table.Row(append(row, countSpan(display.Plain, counts.Due), oldest)...)
	}
}

// printHolds lists the queues that are paused or limited.
func (a *app) printHolds(settings []queue.QueueSettings) {
	if len(settings) > 0 {
		a.out.Line()
	}
	for _, set := range settings {
		if set.Paused {
			a.out.Line(display.Yellow.Textf("Queue %s is paused", set.Queue))
		}
		if limits := words.Limits(set); limits != "" {
			a.out.Linef("Queue %s is limited: %s", set.Queue, limits)
		}
	}
}
