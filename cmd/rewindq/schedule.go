package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

func scheduleCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schedule",
		Short: "Enqueue a job at each tick of a cron expression or an interval",
		Long: `Enqueue a job at each tick of a cron expression or an interval.

Schedules are stored in the queue, and fire while any process, such as a worker,
has it open for writing. Each tick fires once. After downtime there is one make-up run.`,
		Example: `  rewindq schedule add nightly '30 2 * * *' report --tz Europe/Berlin
  rewindq schedule list
  rewindq schedule remove nightly`,
		// Without a RunE, cobra would answer a misspelt subcommand with help and success.
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unknown command %q; schedule takes add, list or remove", args[0])
			}
			return errors.New("schedule takes add, list or remove")
		},
	}
	cmd.AddCommand(scheduleAddCommand(a), scheduleListCommand(a), scheduleRemoveCommand(a))
	return cmd
}

func scheduleAddCommand(a *app) *cobra.Command {
	var (
		source   payloadFlags
		settings jobFlags
		zone     string
	)
	cmd := &cobra.Command{
		Use:   "add NAME CRON TASK [ARG...]",
		Short: "Add a schedule, or change the one of that name",
		Long: `Add a schedule, or change the one of that name. ARGs are as for enqueue.

CRON has five fields, or six with seconds first. It can also be a word such as
@daily, or an interval such as '@every 90s' or just 90s.

With --unique, a tick is skipped while the job of an earlier one is unfinished.`,
		Example: `  rewindq schedule add nightly '30 2 * * *' report pdf --tz Europe/Berlin
  rewindq schedule add sync 5m sync_inbox --unique inbox`,
		Args: needsAtLeast("name", "cron expression", "task"),
		RunE: a.action(func(ctx context.Context, args []string) error {
			request, err := settings.request(args[2])
			if err != nil {
				return err
			}
			requests, err := source.requests(request, args[3:])
			if err != nil {
				return err
			}
			schedule := queue.Schedule{Name: args[0], Cron: parse.Cron(args[1]), Zone: zone, Job: requests[0]}
			if err := schedule.Check(); err != nil {
				return err
			}
			a.warnOfJSON(args[3:])
			return a.open(ctx, func(ctx context.Context, q *queue.Queue) error { return a.addSchedule(ctx, q, schedule) })
		}),
	}
	cmd.Flags().SortFlags = false
	parsedFlag(cmd.Flags(), "tz", "read CRON in `ZONE`, like Asia/Tokyo (default UTC)", parse.Text, into(&zone))
	source.addTo(cmd)
	settings.addTo(cmd)
	return cmd
}

func (a *app) addSchedule(ctx context.Context, q *queue.Queue, schedule queue.Schedule) error {
	if err := q.SetSchedule(ctx, schedule); err != nil {
		return err
	}
	set, err := a.findSchedule(context.WithoutCancel(ctx), q, schedule.Name)
	if err != nil {
		return err
	}
	return a.print(set, func() {
		a.out.Linef("Scheduled %s: %s, next at %s", set.Name, set.Task, words.Moment(set.NextRun, time.Now()))
	})
}

func scheduleListCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the schedules and when each fires next",
		Example: "  rewindq schedule list -o json",
		Args:    needs(),
		RunE: a.looking(func(ctx context.Context, q *queue.Queue) error {
			settings, err := q.Settings(ctx)
			if err != nil {
				return err
			}
			return listing[queue.ScheduleStatus]{
				empty: "No schedules are set. Add one with: " + a.suggest("schedule", "add", "NAME", "CRON", "TASK"),
				columns: []display.Column{
					{Title: "NAME"}, {Title: "CRON"}, {Title: "ZONE", Max: 40}, {Title: "TASK", Max: queue.MaxNameBytes},
					{Title: "QUEUE", Max: queue.MaxNameBytes}, {Title: "NEXT RUN"}, {Title: "PAYLOAD", Max: 40},
				},
				row: scheduleRow,
			}.print(a, each(settings.Schedules))
		}),
	}
}

func scheduleRow(s queue.ScheduleStatus) []display.Span {
	next := display.Text(words.Relative(s.NextRun, time.Now()))
	if s.Held != "" {
		next = display.Red.Text("held: the payload does not fit the schema")
	} else if late := time.Since(s.NextRun); late > time.Second { // Nothing has the queue open to fire it.
		next = display.Yellow.Text(words.Duration(late) + " overdue")
	}
	return []display.Span{
		display.Text(s.Name), display.Text(s.Cron), display.Text(s.Zone), display.Text(s.Task),
		display.Text(s.Queue), next, display.Text(string(s.Payload)),
	}
}

func scheduleRemoveCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "remove NAME",
		Short:   "Stop a schedule; the jobs that it has enqueued stay",
		Example: "  rewindq schedule remove nightly",
		Args:    needs("name"),
		RunE: a.action(func(ctx context.Context, args []string) error {
			return a.change(ctx, func(ctx context.Context, q *queue.Queue) error {
				removed, err := a.findSchedule(ctx, q, args[0])
				if err != nil {
					return err
				}
				if err := q.RemoveSchedule(ctx, removed.Name); err != nil {
					return err
				}
				return a.print(removed, func() { a.out.Linef("Removed schedule %s: %s", removed.Name, removed.Task) })
			})
		}),
	}
}

func (a *app) findSchedule(ctx context.Context, q *queue.Queue, name string) (none queue.ScheduleStatus, err error) {
	settings, err := q.Settings(ctx)
	if err != nil {
		return none, err
	}
	for _, schedule := range settings.Schedules {
		if schedule.Name == name {
			return schedule, nil
		}
	}
	return none, fmt.Errorf("schedule %q not found\nSee which there are with: %s", name, a.suggest("schedule", "list"))
}
