package projection

import (
	"encoding/json"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// A fold is a job being rebuilt from its own events, which alone decide it.
type fold struct {
	row Row
	job *Job // zero at first
}

func (f *fold) apply(e *eventlog.Event) error {
	if err := f.row.apply(e); err != nil {
		return err
	}
	r, j := &f.row, f.job
	switch e.Kind {
	case eventlog.Enqueued:
		j.ID, j.Task, j.Queue, j.Payload, j.Priority, j.CreatedAt = e.Job, e.Task, e.Queue, e.Payload, e.Priority, e.Time
		j.Key, j.Unique, j.Idempotent, j.After, j.Schedule = e.Key, e.Unique, e.Idempotent, e.After, e.Schedule
		j.Headers = e.Headers
		j.UID = e.UID()
	case eventlog.Claimed:
		j.Worker, j.StartedAt = e.Worker, e.Time
	case eventlog.Succeeded:
		j.Result = e.Result
	case eventlog.Failed:
		j.LastError = e.Error
	}
	if !r.State.Finished() {
		j.FinishedAt = time.Time{}
	} else if r.State != j.State {
		j.FinishedAt = e.Time
	}
	j.State, j.Attempts, j.MaxAttempts = r.State, int(r.attempts), int(r.maxAttempts)
	j.RunAt, j.UpdatedAt = timeOf(r.runAt), timeOf(r.ChangedAt)
	return nil
}

func timeOf(nanos int64) time.Time { return time.Unix(0, nanos).UTC() }

// Fold returns the job that a job's events, oldest first, lead to.
func Fold(events []eventlog.Event) (job Job, _ error) {
	f := fold{job: &job}
	for i := range events {
		if err := f.apply(&events[i]); err != nil {
			return Job{}, err
		}
	}
	return job, nil
}

// History pairs each of a job's events with the job that it led to.
func History(events []eventlog.Event) ([]Change, error) {
	f := fold{job: &Job{}}
	changes := make([]Change, len(events))
	for i := range events {
		if err := f.apply(&events[i]); err != nil {
			return nil, err
		}
		changes[i] = Change{events[i], *f.job}
	}
	return changes, nil
}

// FoldRow is [Fold] for callers that need no texts.
func FoldRow(events []eventlog.Event) (row Row, err error) {
	for i := 0; i < len(events) && err == nil; i++ {
		err = row.apply(&events[i])
	}
	return row, err
}

// Steps returns the values of the steps that a job's events record, by name.
func Steps(events []eventlog.Event) map[string]json.RawMessage {
	steps := map[string]json.RawMessage{}
	for i := range events {
		if events[i].Note == eventlog.NoteStep {
			steps[events[i].Text] = events[i].Value
		}
	}
	return steps
}
