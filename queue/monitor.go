package queue

import (
	"context"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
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
