package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

func showCommand(a *app) *cobra.Command {
	var at viewpoint
	cmd := &cobra.Command{
		Use:   "show ID",
		Short: "Show a job, with its whole payload, result and last error",
		Example: `  rewindq show 12
  rewindq show 12 --at '10m ago' -o json`,
		Args: needs("id"),
		RunE: a.onJob(func(ctx context.Context, id int64) error {
			return a.lookAt(ctx, at, func(ctx context.Context, v view) error {
				job, err := v.Get(ctx, id)
				if err != nil {
					return err
				}
				return a.print(job, func() {
					a.out.Line(jobTitle(job))
					a.out.Fields(jobFields(job, time.Now()))
				})
			})
		}),
	}
	a.atFlag(cmd, &at)
	return cmd
}

func jobTitle(job queue.Job) display.Span { return display.Bold.Textf("Job %d: %s", job.ID, job.Task) }

func jobFields(job queue.Job, now time.Time) (fields display.Fields) {
	fields.AddSpan("state", stateSpan(job.State))
	fields.Add("queue", display.Plain, job.Queue)
	fields.Add("priority", display.Plain, strconv.Itoa(job.Priority))
	addOptions(&fields, job)
	fields.Add("uid", display.Plain, job.UID)
	fields.Add("attempts", display.Plain, fmt.Sprintf("%d of %d", job.Attempts, job.MaxAttempts))
	fields.Add("worker", display.Plain, job.Worker)
	fields.Add("created", display.Plain, words.Moment(job.CreatedAt, now))
	fields.Add("due", display.Plain, words.Moment(job.RunAt, now))
	fields.Add("started", display.Plain, words.Moment(job.StartedAt, now))
	fields.Add("finished", display.Plain, words.Moment(job.FinishedAt, now))
	fields.Add("payload", display.Plain, readableJSON(job.Payload))
	fields.Add("result", display.Plain, readableJSON(job.Result))
	fields.Add("last error", display.Red, job.LastError)
	return fields
}

func addOptions(fields *display.Fields, job queue.Job) {
	for _, option := range words.Options(job) {
		fields.AddLines(option.Name, display.Plain, option.Values)
	}
}

// readableJSON indents a value that is too long for one line.
func readableJSON(value json.RawMessage) string {
	const oneLine = 66
	var indented bytes.Buffer
	if len(value) <= oneLine || json.Indent(&indented, value, "", "  ") != nil {
		return string(value)
	}
	return indented.String()
}
