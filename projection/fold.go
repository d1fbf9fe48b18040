package projection

import (
	"cmp"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// Apply moves a job on by its next event. The zero Job takes an enqueued event.
// If the event cannot happen to the job, Apply fails and leaves the job as it was.
func (j *Job) Apply(e *eventlog.Event) error {
	next, err := j.State.After(e)
	if err != nil {
		return err
	}
	switch e.Kind {
	case eventlog.Enqueued:
		j.ID, j.UID, j.Schedule = e.Job, e.UID(), e.Schedule
		j.CreatedAt, j.RunAt = e.Time, e.RunAt
		j.Spec = e.Spec
	case eventlog.Claimed:
		j.Attempts++
		j.Worker, j.StartedAt = e.Worker, e.Time
	case eventlog.Released:
		j.Attempts--
		j.RunAt = e.RunAt
	case eventlog.Retried:
		j.RunAt = e.RunAt
		j.MaxAttempts = cmp.Or(e.MaxAttempts, j.MaxAttempts)
	case eventlog.Succeeded:
		j.Result = e.Result
	case eventlog.Failed:
		j.LastError = e.Error
	}
	if !next.Finished() {
		j.FinishedAt = time.Time{}
	} else if next != j.State {
		j.FinishedAt = e.Time
	}
	if e.Note != eventlog.NoteDuplicate {
		j.UpdatedAt = e.Time
	}
	j.State = next
	return nil
}

// Fold returns the job that a job's events, oldest first, lead to.
func Fold(events []eventlog.Event) (job Job, _ error) {
	for i := range events {
		if err := job.Apply(&events[i]); err != nil {
			return Job{}, err
		}
	}
	return job, nil
}

// History pairs each of a job's events with the job that it led to.
func History(events []eventlog.Event) ([]Change, error) {
	var job Job
	changes := make([]Change, len(events))
	for i := range events {
		if err := job.Apply(&events[i]); err != nil {
			return nil, err
		}
		changes[i] = Change{events[i], job}
	}
	return changes, nil
}
