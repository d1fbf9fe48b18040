package dashboard

import (
	"context"

	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// A bulkAction changes all the jobs that a filter selects.
type bulkAction struct {
	Verb string
	run  func(*queue.Queue, context.Context, queue.Filter, ...queue.BulkOption) (queue.BulkResult, error)
	// changes reports whether it changes a job in one state when the filter names another, or none.
	changes func(job, named queue.State) bool
}

var bulkActions = map[string]bulkAction{
	"retry": {"Retry", (*queue.Queue).RetryAll, func(job, named queue.State) bool {
		return job.Retryable() && selects(named, job) && (named != "" || job == queue.Dead)
	}},
	"cancel": {"Cancel", (*queue.Queue).CancelAll, func(job, named queue.State) bool {
		return !job.Finished() && selects(named, job)
	}},
}

func selects(named, job queue.State) bool { return (&queue.Filter{State: named}).AdmitsState(job) }

// targets picks the states that it changes.
func (a bulkAction) targets(counts queue.Counts, named queue.State) (targets []words.StateCount) {
	for _, count := range words.States(counts) {
		if a.changes(count.State, named) {
			targets = append(targets, count)
		}
	}
	return targets
}
