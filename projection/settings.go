package projection

import (
	"encoding/json"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// Settings is all that is stored in a queue besides its jobs.
type Settings struct {
	Retention Retention                  `json:"retention"`
	Queues    []QueueSettings            `json:"queues"` // those that are paused or limited
	Schedules []ScheduleStatus           `json:"schedules"`
	Schemas   map[string]json.RawMessage `json:"schemas"` // by task
}

// Retention names the finished jobs that are old enough to delete.
type Retention struct {
	OlderThan eventlog.Seconds `json:"older_than_seconds"` // in a queue's settings, 0 keeps everything
	Dead      bool             `json:"dead,omitzero"`      // also dead jobs
}

// A ScheduleStatus describes a schedule that is set.
type ScheduleStatus struct {
	Name          string    `json:"name"`
	Cron          string    `json:"cron"`
	Zone          string    `json:"zone"`
	eventlog.Spec           // of its jobs
	NextRun       time.Time `json:"next_run"` // in the past if no process has had the queue open since
	// Held, if set, says why its payload does not fit its task's schema. It does not fire until one of them changes.
	Held string `json:"held,omitzero"`
}

// QueueSettings is what has been set on one named queue.
type QueueSettings struct {
	Queue  string         `json:"queue"`
	Paused bool           `json:"paused"`
	Limit  eventlog.Limit `json:"limit"`
	PerKey eventlog.Limit `json:"per_key"`
}
