package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

const (
	tableLimit = 50
	wideScreen = 110 // has room for both a payload and a note
)

func listCommand(a *app) *cobra.Command {
	var (
		filter queue.Filter
		at     viewpoint
		limit  int
	)
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List jobs",
		Long: fmt.Sprintf(`List jobs in the order of their ids. A table shows the newest %d; JSON shows all.

The states are queued, waiting, running, retrying, succeeded, dead and cancelled.`, tableLimit),
		Example: `  rewindq list --state dead --since '8h ago'
  rewindq list --search ada@example.com -o json
  rewindq list --state running --at '2027-01-02 03:15'`,
		Args: needs(),
	}
	cmd.RunE = a.action(func(ctx context.Context, _ []string) error {
		if !cmd.Flags().Changed("limit") && a.format != formatJSON {
			limit = tableLimit
		}
		return a.lookAt(ctx, at, func(ctx context.Context, v view) error {
			table := a.jobListing(filter, at)
			if limit == 0 {
				return table.print(a, v.List(ctx, filter))
			}
			found, err := withProgress("Searching", func(*display.Progress) (newestJobs, error) {
				return findNewest(ctx, v, filter, limit)
			})
			if err == nil {
				err = table.print(a, found.inOrder(ctx, v, filter))
			}
			if err == nil && found.more {
				a.remark("")
				a.remark("Showing the newest %s. There are more: --limit 0 shows all.", words.Count(limit, "job"))
			}
			return err
		})
	})
	a.filterFlags(cmd, &filter)
	parsedFlag(cmd.Flags(), "limit", "show the newest `N` jobs; 0 shows all", parse.AtLeast(0), into(&limit))
	a.atFlag(cmd, &at)
	return cmd
}

func (a *app) jobListing(filter queue.Filter, at viewpoint) listing[queue.Job] {
	empty := "No jobs yet. Add one with: " + a.suggest("enqueue", "TASK")
	if narrows(filter) || at.past {
		empty = "No jobs match. See what the queue holds with: " + a.suggest("stats")
	}
	columns := []display.Column{
		{Title: "ID", Right: true}, {Title: "STATE"}, {Title: "TASK", Max: queue.MaxNameBytes},
		{Title: "QUEUE", Max: queue.MaxNameBytes}, {Title: "TRIES", Right: true}, {Title: "CHANGED"},
	}
	narrow := a.out.Width > 0 && a.out.Width < wideScreen
	if narrow {
		columns = append(columns, display.Column{Title: "NOTE OR PAYLOAD", Max: wideScreen})
	} else {
		columns = append(columns, display.Column{Title: "PAYLOAD", Max: 40}, display.Column{Title: "NOTE", Max: 100})
	}
	return listing[queue.Job]{empty: empty, columns: columns, row: func(job queue.Job) []display.Span {
		row := []display.Span{
			display.Text(decimal(job.ID)), stateSpan(job.State), display.Text(job.Task),
			display.Text(job.Queue), display.Textf("%d/%d", job.Attempts, job.MaxAttempts), display.Text(at.when(job.UpdatedAt)),
		}
		payload, note := string(job.Payload), jobNote(job, at)
		if narrow {
			return append(row, display.Text(cmp.Or(note, payload)))
		}
		return append(row, display.Text(payload), display.Text(note))
	}}
}

// jobNote is the one thing most worth knowing about a job in its state.
func jobNote(job queue.Job, at viewpoint) string {
	due := ""
	if job.RunAt.After(job.UpdatedAt) && (at.past || time.Until(job.RunAt) > time.Second) {
		due = "due " + at.when(job.RunAt)
	}
	switch job.State {
	case queue.Queued:
		return due
	case queue.Waiting:
		return "for " + words.Jobs(job.After)
	case queue.Running:
		return "on " + job.Worker
	case queue.Retrying:
		return words.Clauses(due, words.FirstLine(job.LastError))
	case queue.Dead:
		return words.FirstLine(job.LastError)
	}
	return ""
}
