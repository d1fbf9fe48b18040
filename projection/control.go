package projection

import (
	"math"

	"github.com/rewindq/rewindq/eventlog"
)

// Retry makes a job due now, with a fresh budget of attempts.
func (d *Decider) Retry(id int64) error {
	job, err := d.job(id)
	if err != nil {
		return err
	}
	if !job.State.Retryable() {
		return Refuse(ErrNotRetryable, "job %d is %s; only a dead, cancelled or retrying job can be retried", id, job.State)
	}
	d.emit(job, &eventlog.Event{
		Kind: eventlog.Retried, Reason: eventlog.ReasonManual, RunAt: d.Now,
		MaxAttempts: int(min(int64(job.attempts)+int64(job.budget), math.MaxInt32)),
	})
	return nil
}

// Cancel ends an unfinished job.
func (d *Decider) Cancel(id int64) error {
	job, err := d.job(id)
	if err != nil {
		return err
	}
	if job.State.Finished() {
		return Refuse(ErrFinished, "job %d has already finished: it is %s", id, job.State)
	}
	d.emit(job, &eventlog.Event{Kind: eventlog.Cancelled})
	return nil
}
