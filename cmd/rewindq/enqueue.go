package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

func enqueueCommand(a *app) *cobra.Command {
	var (
		source   payloadFlags
		settings jobFlags
		wait     bool
	)
	cmd := &cobra.Command{
		Use:   "enqueue TASK [ARG...]",
		Short: "Add a job, or a file of jobs",
		Long: `Add a job, and return once it is on disk. The queue's file is created if needed.

ARGs make the payload an array of strings, --kw an object of strings, both
{"args":[…],"kwargs":{…}}, and neither {}. --json gives any other payload.

--from adds a job for each JSON line of a file, or for each element of a file
that is one array. All are stored, or none. They share every setting, except
that --unique KEY and --idempotent KEY give them the keys KEY:1, KEY:2 and so on,
or for the elements of an array KEY[1], KEY[2].

A duplicate is no error: the job that has the key is named, and nothing is stored.`,
		Example: `  rewindq enqueue send_email --kw to=ada@example.com
  rewindq enqueue resize --json '{"image":42}' --delay 10m --max-attempts 5
  rewindq enqueue resize --from images.jsonl --queue bulk --idempotent import-7
  rewindq enqueue publish --after 12,13 --key site`,
		Args: cobra.MatchAll(needsAtLeast("task"), notBoth("delay", "run-at")),
		RunE: a.action(func(ctx context.Context, args []string) error {
			request, err := settings.request(args[0])
			if err != nil {
				return err
			}
			requests, err := source.requests(request, args[1:])
			if err != nil {
				return err
			}
			a.warnOfJSON(args[1:])
			if len(requests) == 0 {
				a.remark("Enqueued 0 jobs: %s holds none", inputName(source.file))
				return nil
			}
			if source.file != "" {
				if err := settings.numberKeys(requests, source.read.OneArray); err != nil {
					return err
				}
			}
			err = a.open(ctx, func(ctx context.Context, q *queue.Queue) error {
				return a.enqueue(ctx, q, requests, wait)
			}, settings.opening...)
			if source.file != "" && errors.Is(err, queue.ErrInvalid) {
				return source.refused(err)
			}
			return err
		}),
	}
	source.addTo(cmd)
	parsedFlag(cmd.Flags(), "from", "read payloads from `FILE`; - is standard input", parse.Text, into(&source.file))
	settings.addTo(cmd)
	settings.addOneOffTo(cmd, a.clock)
	cmd.Flags().BoolVar(&wait, "wait", false, "wait until it has finished; exit 1 unless it succeeds")
	return cmd
}

func (a *app) enqueue(ctx context.Context, q *queue.Queue, requests []queue.Request, wait bool) error {
	var before queue.Stats
	if wait {
		var err error
		before, err = q.Stats(ctx)
		if err != nil {
			return err
		}
	}
	jobs, err := withProgress("Storing "+words.Count(len(requests), "job"), func(*display.Progress) ([]queue.Job, error) {
		return q.EnqueueMany(ctx, requests)
	})
	if err != nil {
		return err
	}
	a.remark("%s", enqueuedSummary(jobs))
	if wait {
		return a.waitFor(ctx, q, jobs, before.Seq+1)
	}
	return printAll(a, jobs, func() {})
}

func enqueuedSummary(jobs []queue.Job) string {
	var added, first, last int64
	for _, job := range jobs {
		if !job.Duplicate {
			added, first, last = added+1, cmp.Or(first, job.ID), job.ID
		}
	}
	task, duplicates := jobs[0].Task, int64(len(jobs))-added
	summary := fmt.Sprintf("Enqueued %d jobs: %s (ids %d to %d)", added, task, first, last)
	switch {
	case added == 0 && duplicates == 1:
		return fmt.Sprintf("Duplicate of job %d: %s (%s); nothing was enqueued", jobs[0].ID, task, jobs[0].State)
	case added == 0:
		return fmt.Sprintf("All %d jobs are duplicates; nothing was enqueued", duplicates)
	case added == 1:
		summary = fmt.Sprintf("Enqueued job %d: %s", first, task)
	}
	if duplicates > 0 {
		summary += "; skipped " + words.Count(duplicates, "duplicate")
	}
	return summary
}
