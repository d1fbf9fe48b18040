package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// previewWidth is how much of a payload or a result a replay shows.
const previewWidth = 400

func replayCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "replay ID",
		Aliases: []string{"history"},
		Short:   "Tell the whole story of a job, attempt by attempt",
		Long: `Print each event of a job with the state that it led to: which worker ran each
attempt, how long it waited and ran, why it failed, and what to do next.

This only reads the log. It does not run the job again.`,
		Example: `  rewindq replay 12
  rewindq replay 12 -o json | jq -r 'select(.kind == "failed").error'`,
		Args: needs("id"),
		RunE: a.lookAtJob(func(ctx context.Context, q *queue.Queue, id int64) error {
			history, err := q.History(ctx, id)
			if err != nil {
				return err
			}
			return printAll(a, history, func() { a.printReplay(history, time.Now()) })
		}),
	}
}

func (a *app) printReplay(history []queue.Change, now time.Time) {
	a.out.Line(jobTitle(history[0].Job))
	a.out.Fields(enqueuedFields(history[0], now))
	a.out.Line()
	printTimeline(a.out, history)
	a.out.Line()
	job := history[len(history)-1].Job
	a.out.Line(stateStyles[job.State].Text(outcomeOf(job, now)))
	if step := a.nextStep(history, now); step != "" {
		a.out.Line(display.Bold.Text("Next: "), display.Text(step))
	}
}

func enqueuedFields(e queue.Change, now time.Time) (fields display.Fields) {
	place := e.Queue
	if e.Priority != 0 {
		place += fmt.Sprintf(", priority %d", e.Priority)
	}
	fields.AddSpan("payload", display.Text(string(e.Payload)).Clip(previewWidth))
	fields.Add("queue", display.Plain, place)
	fields.Add("policy", display.Plain, words.Policy(e.Event))
	addOptions(&fields, e.Job)
	fields.Add("created", display.Plain, words.Moment(e.Time, now))
	return fields
}
