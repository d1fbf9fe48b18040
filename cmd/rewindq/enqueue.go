package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/queue"
)

func enqueueCommand(a *app) *cobra.Command {
	var (
		source  payloadFlags
		options []queue.Option
		wait    bool
	)
	cmd := &cobra.Command{
		Use:   "enqueue TASK [ARG...]",
		Short: "Add a job, or a file of jobs",
		Long: `Add a job, and return once it is on disk. The queue's file is created if needed.

ARGs make the payload an array of strings, --kw an object of strings, both
{"args":[…],"kwargs":{…}}, and neither {}. --json gives any other payload.

--from adds a job for each JSON line of a file, or for each element of a file
that is one array. All are stored, or none.`,
		Example: `  rewindq enqueue send_email --kw to=ada@example.com
  rewindq enqueue resize --json '{"image":42}' --delay 10m --max-attempts 5
  rewindq enqueue resize --from images.jsonl --queue bulk`,
		Args: needsAtLeast("task"),
		RunE: a.action(func(ctx context.Context, args []string) error {
			requests, err := source.requests(queue.Request{Task: args[0], Options: options}, args[1:])
			if err != nil {
				return err
			}
			if len(requests) == 0 {
				a.remark("Enqueued 0 jobs: %s holds none", source.fileName())
				return nil
			}
			return a.write(ctx, func(ctx context.Context, q *queue.Queue) error {
				return a.enqueue(ctx, q, requests, wait)
			})
		}),
	}
	source.addTo(cmd)
	a.jobFlags(cmd, &options)
	cmd.Flags().BoolVar(&wait, "wait", false, "wait until it has finished; exit 1 unless it succeeds")
	return cmd
}

// jobFlags adds the settings that are stored with a job.
func (a *app) jobFlags(cmd *cobra.Command, options *[]queue.Option) {
	flags := cmd.Flags()
	parsedFlag(flags, "queue", fmt.Sprintf("put it in this `QUEUE` (default %q)", queue.DefaultQueue),
		parse.Text, asOption(options, queue.InQueue))
	parsedFlag(flags, "priority", "run it before due jobs with a lower `N` (default 0)", parse.Int, asOption(options, queue.Priority))
	parsedFlag(flags, "delay", "make it due after `DURATION`, like 90s, 1h30m or 7d", parse.Duration, asOption(options, queue.Delay))
	parsedFlag(flags, "run-at", "make it due at `TIME`, like '2027-01-02 15:04'", a.clock.Time, asOption(options, queue.RunAt))
	parsedFlag(flags, "max-attempts", fmt.Sprintf("give up after `N` attempts (default %d)", queue.DefaultMaxAttempts),
		parse.Int, asOption(options, queue.MaxAttempts))
	parsedFlag(flags, "backoff", fmt.Sprintf("wait `BASE[,LIMIT]` to retry, doubling (default %s,%s)",
		display.Duration(queue.DefaultBackoffBase), display.Duration(queue.DefaultBackoffLimit)),
		parse.Backoff, func(backoff queue.Option) { *options = append(*options, backoff) })
	parsedFlag(flags, "timeout", "stop an attempt after `DURATION` (default none)", parse.Duration, asOption(options, queue.Timeout))
	cmd.MarkFlagsMutuallyExclusive("delay", "run-at")
}

func (a *app) enqueue(ctx context.Context, q *queue.Queue, requests []queue.Request, wait bool) error {
	jobs, err := withProgress("Storing "+display.Count(len(requests), "job"), func(*display.Progress) ([]queue.Job, error) {
		return q.EnqueueMany(ctx, requests)
	})
	if err != nil {
		return err
	}
	if first, last := jobs[0], jobs[len(jobs)-1]; len(jobs) == 1 {
		a.remark("Enqueued job %d: %s", first.ID, first.Task)
	} else {
		a.remark("Enqueued %d jobs: %s (ids %d to %d)", len(jobs), first.Task, first.ID, last.ID)
	}
	if wait {
		return a.waitFor(ctx, q, jobs)
	}
	return printAll(a, jobs, func() {})
}
