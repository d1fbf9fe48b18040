package queue

import (
	"context"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

type (
	// Activity counts the jobs that were Enqueued, Succeeded or went Dead, and the attempts
	// that Failed, in a span that begins at Time.
	Activity = projection.Activity
	// Measurements has a [Histogram] each of Wait, Run and Commit times. Its Totals count
	// Failures by [Cause], and finished jobs for each of the Tasks.
	Measurements = projection.Measurements
	// TaskTotals counts how often the jobs of one Task, in one named Queue, have Succeeded, gone Dead or been Cancelled.
	TaskTotals = eventlog.TaskTotals
	// A Histogram has Counts of durations up to each of its Bounds, and one more of those
	// above. The bounds and the Sum are in seconds.
	Histogram = projection.Histogram
)

// Activity counts what happened in each of n steps of whole seconds, the first of
// which begins in the second of from. It reads few events or none, so it suits a
// chart. After a prune, it counts from the horizon on.
func (q *Queue) Activity(ctx context.Context, from time.Time, step time.Duration, n int) ([]Activity, error) {
	call := &backend.Activity{From: from, Step: Seconds(step), Steps: n}
	return answer(ctx, q, call, &call.Reply.Steps)
}

// Measurements returns wait, run and commit times, which start again from zero when
// another process takes the file over. Its counts of failures and finished jobs never fall.
func (q *Queue) Measurements(ctx context.Context) (Measurements, error) {
	call := &backend.Measure{}
	return answer(ctx, q, call, &call.Reply)
}
