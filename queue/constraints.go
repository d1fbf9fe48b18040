package queue

import (
	"slices"

	"github.com/rewindq/rewindq/internal/limits"
)

// Unique lets only one unfinished job of a task have the key. While there is one,
// an enqueue stores nothing and returns that job, marked Duplicate.
func Unique(key string) Option {
	return func(job *newJob) error {
		job.Unique = key
		return limits.CheckName("unique key", key)
	}
}

// Idempotent is [Unique] for as long as the job is kept, finished or not. It makes
// an enqueue safe to send again, as after [ErrOutcomeUnknown] or from an outbox.
func Idempotent(key string) Option {
	return func(job *newJob) error {
		job.Idempotent = key
		return limits.CheckName("idempotency key", key)
	}
}

// Key makes all jobs with the same key, of any task and queue, run one at a time in
// id order. A job that is delayed, waiting or retrying holds back the later ones;
// a dead or cancelled one does not. A per-key [Limit] can let several run at once.
func Key(key string) Option {
	return func(job *newJob) error {
		job.Key = key
		return limits.CheckName("key", key)
	}
}

// After keeps the job [Waiting] until the given jobs, its parents, have all
// succeeded. A dead parent keeps it waiting, so retrying the parent heals the
// pipeline; cancelling a parent cancels it too. A parent that is unknown or already
// cancelled is refused. Several After options add up.
func After(ids ...int64) Option {
	ids = slices.Clone(ids)
	return func(job *newJob) error {
		job.After = join(job.After, ids)
		return nil
	}
}

// AfterEntries is [After] for parents that are earlier entries of the same
// [Queue.EnqueueMany], counted from 0. A graph is thus stored whole or not at all.
func AfterEntries(entries ...int) Option {
	entries = slices.Clone(entries)
	return func(job *newJob) error {
		job.AfterEntries = join(job.AfterEntries, entries)
		return nil
	}
}

// join lets all jobs of a batch share one option's slice.
func join[T any](a, b []T) []T {
	if len(a) == 0 {
		return slices.Clip(b)
	}
	return append(a, b...)
}
