package rules

import (
	"math"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// Retry makes a job due after a delay, with a fresh budget of attempts.
func (r *Rules) Retry(id int64, delay time.Duration) ([]eventlog.Event, error) {
	job, err := r.State.Job(id)
	if err != nil {
		return nil, err
	}
	if !job.State.Retryable() {
		return nil, errs.Refuse(errs.ErrNotRetryable, "job %d is in state %s; only a dead, cancelled or retrying job can be retried", id, job.State)
	}
	if holder := r.otherUniqueHolder(job); holder != 0 {
		return nil, errs.Refuse(errs.ErrConflict, "job %d cannot be retried while job %d holds its unique key %q", id, holder, job.Unique())
	}
	waits, err := r.waitsAgain(job)
	if err != nil {
		return nil, err
	}
	e := retried(eventlog.ReasonManual, r.after(delay), job.Attempts, job.Budget())
	e.Waiting = waits
	return r.of(id, e), nil
}

// retried returns the event that grants more attempts to a job that has used some.
func retried(why eventlog.Reason, runAt time.Time, used, more int32) eventlog.Event {
	allowed := int(min(int64(used)+int64(more), math.MaxInt32))
	return eventlog.Event{Kind: eventlog.Retried, Reason: why, RunAt: runAt, Spec: eventlog.Spec{MaxAttempts: allowed}}
}

func (r *Rules) otherUniqueHolder(job *index.Row) int64 {
	if holder := r.State.UniqueHolder(index.TaskKey{Task: job.Task(), Key: job.Unique()}); holder != job.ID {
		return holder
	}
	return 0
}

// Cancel ends an unfinished job. See [Rules.ForChildren] for the jobs that wait for it.
func (r *Rules) Cancel(id int64) ([]eventlog.Event, error) {
	state, err := r.State.StateOf(id)
	if err != nil {
		return nil, err
	}
	if state.Finished() {
		return nil, errs.Refuse(errs.ErrFinished, "job %d has already finished, in state %s", id, state)
	}
	return r.of(id, eventlog.Event{Kind: eventlog.Cancelled}), nil
}

// A Target is one job of a bulk change.
type Target struct {
	ID    int64            `json:"id"`
	Delay eventlog.Seconds `json:"delay_seconds,omitzero"` // of a retry
}

// Bulk retries or cancels one job of many, if it is still in a state, or in any if that is empty.
func (r *Rules) Bulk(cancel bool, want projection.State, target Target) ([]eventlog.Event, error) {
	state, err := r.State.StateOf(target.ID)
	if err != nil || !state.Matches(want) {
		return nil, err
	}
	if cancel {
		return r.Cancel(target.ID)
	}
	if state == projection.Retrying && want != state {
		// An earlier run of the same bulk retry has reached a job that has its whole budget.
		if job, err := r.State.Job(target.ID); err != nil || job.MaxAttempts-job.Attempts == job.Budget() {
			return nil, err
		}
	}
	return r.Retry(target.ID, target.Delay.Duration())
}
