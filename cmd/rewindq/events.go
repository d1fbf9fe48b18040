package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

func eventsCommand(a *app) *cobra.Command {
	var (
		selected eventRange
		kinds    []queue.Kind
		follow   bool
	)
	cmd := &cobra.Command{
		Use:   "events",
		Short: "Print the log of all jobs, or follow it",
		Long: `Print the log in order, with no gap and no repeat. If jobs have been pruned, it
starts where the log is complete.

The kinds of events are:` + kindLines(),
		Example: `  rewindq events --kind failed,dead --task send_email
  rewindq events --tail 20 --follow
  rewindq events --since '2027-01-02 03:15' --limit 100
  rewindq events --from 1200 --follow -o json`,
		Args: cobra.MatchAll(needs(), notBoth("from", "since")),
		RunE: a.looking(func(ctx context.Context, q *queue.Queue) error {
			table := listing[queue.Event]{
				empty: "No events match. See the last event's number with: " + a.suggest("stats"),
				columns: []display.Column{
					{Title: "SEQ", Right: true}, {Title: "TIME"}, {Title: "JOB", Right: true},
					{Title: "EVENT", Min: kindWidth}, {Title: "DETAIL", Max: 160},
				},
				row: eventRow, live: follow,
			}
			selected.options = append(selected.options, queue.OfKind(kinds...), queue.OfJob(selected.job))
			if follow {
				table.columns[0].Min, table.columns[2].Min = 6, 5
				return untilInterrupted(table.print(a, selected.read(ctx, a, q, queue.Follow())))
			}
			return table.print(a, selected.read(ctx, a, q))
		}),
	}
	flags := cmd.Flags()
	parsedFlag(flags, "from", "start at the event numbered `SEQ` (default the first)", parse.Seq, func(seq int64) { selected.from = &seq })
	parsedFlag(flags, "since", "start at `TIME`", a.clock.Since, into(&selected.since))
	parsedFlag(flags, "tail", "start with the last `N` events that match", parse.AtLeast(1), into(&selected.tail))
	parsedFlag(flags, "limit", "stop after `N` events; 0 prints all", parse.AtLeast(0), into(&selected.limit))
	parsedFlag(flags, "kind", "only events of these `KINDS`, separated by commas", parse.List(parse.OneOf(queue.Kinds())),
		func(more []queue.Kind) { kinds = append(kinds, more...) })
	parsedFlag(flags, "job", "only events of the job with this `ID`", parse.ID, into(&selected.job))
	parsedFlag(flags, "task", "only events of this `TASK` and its jobs", parse.Text, asOption(&selected.options, queue.OfTask))
	parsedFlag(flags, "queue", "only events of this `QUEUE` and its jobs", parse.Text, asOption(&selected.options, queue.OfQueue))
	flags.BoolVarP(&follow, "follow", "f", false, "go on printing events as they happen, until interrupted")
	offer(cmd, "kind", queue.Kinds())
	return cmd
}

func kindLines() string {
	const perLine = 6
	var lines strings.Builder
	for kinds := range slices.Chunk(parse.Words(queue.Kinds()), perLine) {
		lines.WriteString("\n  " + strings.Join(kinds, " "))
	}
	return lines.String()
}

func eventRow(e queue.Event) []display.Span {
	job := display.Dim.Text("-")
	if e.Job != 0 {
		job = display.Text(decimal(e.Job))
	}
	return []display.Span{
		display.Dim.Text(decimal(e.Seq)), display.Text(e.Time.Local().Format("2006-01-02 " + clockLayout)), job,
		kindStyles[e.Kind].Text(string(e.Kind)), display.Text(words.Event(e)),
	}
}

var kindStyles = map[queue.Kind]display.Style{
	queue.EventSucceeded: display.Green,
	queue.EventRetried:   display.Yellow,
	queue.EventFailed:    display.Red,
	queue.EventDead:      display.Red,
}
