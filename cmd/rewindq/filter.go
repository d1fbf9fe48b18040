package main

import (
	"github.com/spf13/cobra"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/parse"
	"github.com/rewindq/rewindq/queue"
)

// filterFlags adds the flags that select jobs.
func (a *app) filterFlags(cmd *cobra.Command, filter *queue.Filter) {
	placeFlags(cmd, filter)
	flags := cmd.Flags()
	parsedFlag(flags, "key", "only jobs with this `KEY`", parse.Text, into(&filter.Key))
	parsedFlag(flags, "search", "only jobs with this `TEXT` in their payload or last error", parse.Text, into(&filter.Search))
	parsedFlag(flags, "since", "only jobs that last changed at `TIME` or later", a.clock.Since, into(&filter.Since))
}

// placeFlags adds those of filterFlags that say where a job is.
func placeFlags(cmd *cobra.Command, filter *queue.Filter) {
	flags := cmd.Flags()
	parsedFlag(flags, "state", "only jobs in this `STATE`; failed means retrying or dead", parse.OneOf(queue.States()), into(&filter.State))
	parsedFlag(flags, "task", "only jobs of this `TASK`", parse.Text, into(&filter.Task))
	parsedFlag(flags, "queue", "only jobs in this `QUEUE`", parse.Text, into(&filter.Queue))
	offer(cmd, "state", queue.States())
}

// narrows reports whether any flag of filterFlags was given.
func narrows(filter queue.Filter) bool {
	return filter.State != "" || filter.Task+filter.Queue+filter.Key+filter.Search != "" || !filter.Since.IsZero()
}
