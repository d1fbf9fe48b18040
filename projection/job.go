package projection

import (
	"encoding/json"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/jsonvalue"
)

// A Job is a snapshot of a job. Its times are UTC, and zero when unset.
type Job struct {
	ID    int64 `json:"id"` // from 1, never reused
	State State `json:"state"`
	// Spec is what it was enqueued with. A retry by hand raises its MaxAttempts.
	eventlog.Spec
	Attempts   int             `json:"attempts"`
	Schedule   string          `json:"schedule,omitzero"`  // the one that enqueued it
	Duplicate  bool            `json:"duplicate,omitzero"` // an enqueue returned it in place of a new job
	Worker     string          `json:"worker"`             // of the latest attempt
	LastError  string          `json:"last_error"`         // of the latest failure, with the stack of a panic
	Result     json.RawMessage `json:"result"`             // nil if there is none
	CreatedAt  time.Time       `json:"created_at"`
	RunAt      time.Time       `json:"run_at"`      // when it is, or last was, due
	UpdatedAt  time.Time       `json:"updated_at"`  // the time of its latest event
	StartedAt  time.Time       `json:"started_at"`  // of the latest attempt
	FinishedAt time.Time       `json:"finished_at"` // set while its state is a finished one
	// UID is a UUID that no other job has, in any queue or restored copy.
	UID string `json:"uid"`
}

// plainJob is a Job without its JSON methods.
type plainJob Job

// MarshalJSON writes the main keys first, even if they are empty, and unset times as null.
func (j Job) MarshalJSON() ([]byte, error) {
	return jsonvalue.EncodeOwn(&struct {
		ID          int64           `json:"id"`
		Task        string          `json:"task"`
		Queue       string          `json:"queue"`
		State       State           `json:"state"`
		Payload     json.RawMessage `json:"payload"`
		Attempts    int             `json:"attempts"`
		MaxAttempts int             `json:"max_attempts"`
		Priority    int             `json:"priority"`
		Key         string          `json:"key"`
		plainJob
		StartedAt  *time.Time `json:"started_at"`
		FinishedAt *time.Time `json:"finished_at"`
	}{j.ID, j.Task, j.Queue, j.State, j.Payload, j.Attempts, j.MaxAttempts, j.Priority, j.Key, plainJob(j), nullable(j.StartedAt), nullable(j.FinishedAt)})
}

// UnmarshalJSON reads what [Job.MarshalJSON] writes.
func (j *Job) UnmarshalJSON(text []byte) error {
	err := jsonvalue.DecodeOwn(text, (*plainJob)(j))
	j.Result = jsonvalue.NilIfNull(j.Result)
	return err
}

func nullable(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

// A Change is an event, with its job as that event left it.
type Change struct {
	eventlog.Event
	Job Job
}

// MarshalJSON writes the event's keys, and the state that it led to. An enqueued event also has the job's UID.
func (c Change) MarshalJSON() ([]byte, error) {
	change := ChangeJSON{Event: c.Event, State: c.Job.State}
	if c.Kind == eventlog.Enqueued {
		change.UID = c.Job.UID
	}
	return jsonvalue.Encode(change)
}

// ChangeJSON is what a [Change] is written as.
type ChangeJSON struct {
	eventlog.Event
	UID   string `json:"uid,omitzero"`
	State State  `json:"state"`
}
