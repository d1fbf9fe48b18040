package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/queue"
)

func eventsCommand(a *app) *cobra.Command {
	var (
		from    int64
		kinds   []queue.Kind
		options []queue.EventOption
		follow  bool
	)
	cmd := &cobra.Command{
		Use:   "events",
		Short: "Print the log of all jobs, or follow it",
		Long: "Print the log in order, with no gap and no repeat.\n\nThe kinds of events are:\n  " +
			strings.Join(parse.Words(queue.Kinds()), " "),
		Example: `  rewindq events --kind failed,dead --task send_email
  rewindq events --from 1200 --follow -o json`,
		Args: needs(),
		RunE: a.action(func(ctx context.Context, _ []string) error {
			table := listing[queue.Event]{
				empty: "No events match. See the last event's number with: " + a.suggest("stats"),
				columns: []display.Column{
					{Title: "SEQ", Right: true}, {Title: "TIME"}, {Title: "JOB", Right: true},
					{Title: "EVENT", Min: kindWidth}, {Title: "DETAIL", Max: 160},
				},
				row: eventRow, live: follow,
			}
			options = append(options, queue.OfKind(kinds...))
			return a.look(ctx, func(ctx context.Context, q *queue.Queue) error {
				if follow {
					table.columns[0].Min, table.columns[2].Min = 6, 5
					return untilInterrupted(table.print(a, q.Events(ctx, from, append(options, queue.Follow())...)))
				}
				return table.print(a, q.Events(ctx, from, options...))
			})
		}),
	}
	flags := cmd.Flags()
	parsedFlag(flags, "from", "start at the event numbered `SEQ` (default the first)", parse.Seq, into(&from))
	parsedFlag(flags, "kind", "only events of these `KINDS`, separated by commas", parse.List(parse.OneOf(queue.Kinds())),
		func(more []queue.Kind) { kinds = append(kinds, more...) })
	parsedFlag(flags, "job", "only events of the job with this `ID`", parse.ID, asOption(&options, queue.OfJob))
	parsedFlag(flags, "task", "only events of this `TASK` and its jobs", parse.Text, asOption(&options, queue.OfTask))
	parsedFlag(flags, "queue", "only events of this `QUEUE` and its jobs", parse.Text, asOption(&options, queue.OfQueue))
	flags.BoolVarP(&follow, "follow", "f", false, "go on printing events as they happen, until interrupted")
	offer(cmd, "kind", queue.Kinds())
	return cmd
}

func eventRow(e queue.Event) []display.Span {
	job := display.Dim.Text("-")
	if e.Job != 0 {
		job = display.Text(decimal(e.Job))
	}
	return []display.Span{
		display.Dim.Text(decimal(e.Seq)), display.Text(e.Time.Local().Format("2006-01-02 " + clockLayout)), job,
		kindStyles[e.Kind].Text(string(e.Kind)), display.Text(eventDetail(e)),
	}
}

var kindStyles = map[queue.Kind]display.Style{
	queue.EventSucceeded: display.Green,
	queue.EventRetried:   display.Yellow,
	queue.EventFailed:    display.Red,
	queue.EventDead:      display.Red,
}

// eventDetail describes an event without knowing its job's others.
func eventDetail(e queue.Event) string {
	switch e.Kind {
	case queue.EventEnqueued:
		return joinClauses(e.Task+" in "+e.Queue, dueOf(e), string(e.Payload))
	case queue.EventClaimed:
		return fmt.Sprintf("attempt %d on %s", e.Attempt, e.Worker)
	case queue.EventSucceeded:
		return joinClauses(fmt.Sprintf("attempt %d", e.Attempt), string(e.Result))
	case queue.EventFailed:
		return fmt.Sprintf("attempt %d; %s: %s", e.Attempt, e.Cause, display.FirstLine(e.Error))
	case queue.EventNoted:
		return fmt.Sprintf("%s: %s", e.Note, display.FirstLine(noteOf(e)))
	case queue.EventAnnounced:
		return e.Task + " by " + e.Worker
	}
	return joinClauses(reasonOf(e), dueOf(e))
}
