package projection

import (
	"errors"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// Retry makes a job due after a delay, with a fresh budget of attempts.
func (d *Decider) Retry(id int64, delay time.Duration) error {
	job, err := d.job(id)
	if err != nil {
		return err
	}
	if !job.State.Retryable() {
		return Refuse(ErrNotRetryable, "job %d is in state %s; only a dead, cancelled or retrying job can be retried", id, job.State)
	}
	if err := d.checkUniqueFree(job); err != nil {
		return err
	}
	waits, err := d.waitsAgain(job)
	if err != nil {
		return err
	}
	d.emit(job, &eventlog.Event{
		Kind: eventlog.Retried, Reason: eventlog.ReasonManual, RunAt: d.after(delay), Waiting: waits,
		MaxAttempts: job.freshBudget(),
	})
	return nil
}

// Cancel ends an unfinished job, and the jobs that wait for it.
func (d *Decider) Cancel(id int64) error {
	job, err := d.job(id)
	if err != nil {
		return err
	}
	if job.State.Finished() {
		return Refuse(ErrFinished, "job %d has already finished, in state %s", id, job.State)
	}
	d.emit(job, &eventlog.Event{Kind: eventlog.Cancelled})
	d.cancelDependents(id)
	return nil
}

// A Target is one job of a bulk change.
type Target struct {
	ID    int64            `json:"id"`
	Delay eventlog.Seconds `json:"delay_seconds,omitzero"` // of a retry
}

// A BulkResult says what a change of many jobs came to.
type BulkResult struct {
	// Jobs is the number changed. For a cancel, that includes the jobs that waited for others.
	Jobs int64 `json:"jobs"`
	// Conflicts is the number that could not be retried because another job is in the way.
	Conflicts int64 `json:"conflicts"`
	// Reasons explains the first of those conflicts.
	Reasons []string `json:"reasons,omitempty"`
}

// Add sums two results, in bounded memory.
func (r *BulkResult) Add(other BulkResult) {
	const mostReasons = 20
	r.Jobs, r.Conflicts = r.Jobs+other.Jobs, r.Conflicts+other.Conflicts
	r.Reasons = append(r.Reasons, other.Reasons[:min(len(other.Reasons), mostReasons-len(r.Reasons))]...)
}

// Bulk retries or cancels those of the targets that are still in a state, or in
// any if that is empty. It passes over each that cannot be changed.
func (d *Decider) Bulk(cancel bool, state State, targets []Target) (result BulkResult) {
	first, filter := d.seq, Filter{State: state}
	for _, target := range targets {
		row, err := d.Row(target.ID, d.Archive)
		switch {
		case err != nil || !filter.AdmitsState(row.State):
		case cancel:
			err = d.Cancel(target.ID)
		case row.State == Retrying && state != Retrying && row.maxAttempts-row.attempts == row.budget:
			// An earlier run of the same bulk retry has reached it.
		default:
			err = d.Retry(target.ID, target.Delay.Duration())
		}
		if errors.Is(err, ErrConflict) {
			result.Add(BulkResult{Conflicts: 1, Reasons: []string{err.Error()}})
		} else if _, refused := errors.AsType[*Refusal](err); err != nil && !refused {
			d.Broken = err
		}
	}
	result.Jobs = d.seq - first
	return result
}
