package backend

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/projection"
)

// MaxBulkJobs bounds one [Bulk], and so its commit.
const MaxBulkJobs = 4096

// Bulk retries or cancels many jobs, and passes over those that cannot be.
type Bulk struct {
	Cancel bool             `json:"cancel,omitzero"` // and not retry
	State  projection.State `json:"state,omitzero"`  // that a job must still be in
	Jobs   []rules.Target   `json:"jobs"`
	Once
	Replies[projection.BulkResult]
}

// Check implements [Checker].
func (c *Bulk) Check(time.Time) error {
	if len(c.Jobs) > MaxBulkJobs {
		return errs.Invalid("one bulk call names at most %d jobs; split it", MaxBulkJobs)
	}
	return (&projection.Filter{State: c.State}).Check()
}

// SetPaused pauses or resumes a named queue.
type SetPaused struct {
	Queue  string `json:"queue"`
	Paused bool   `json:"paused"`
	Once
	Replies[Empty]
}

// Check implements [Checker].
func (c *SetPaused) Check(time.Time) error { return limits.CheckName("queue name", c.Queue) }

// SetLimit replaces the limit of a named queue, or that of each key in it.
type SetLimit struct {
	Queue  string `json:"queue"`
	PerKey bool   `json:"per_key,omitzero"`
	eventlog.Limit
	Once
	Replies[Empty]
}

// Check implements [Checker].
func (c *SetLimit) Check(time.Time) error {
	return cmp.Or(limits.CheckName("queue name", c.Queue), rules.CheckLimit(c.Limit))
}

// SetSchedule adds or changes a schedule.
type SetSchedule struct {
	rules.NewSchedule
	Once
	Replies[Empty]
}

// RemoveSchedule stops a schedule.
type RemoveSchedule struct {
	Name string `json:"name"`
	Once
	Replies[Empty]
}

// SetSchema sets a task's JSON Schema, or removes it if there is none.
type SetSchema struct {
	Task   string          `json:"task"`
	Schema json.RawMessage `json:"schema,omitzero"`
	Once
	Replies[Empty]
}

// Check implements [Checker].
func (c *SetSchema) Check(time.Time) error {
	return cmp.Or(limits.CheckName("task name", c.Task), rules.CheckSchema(c.Schema))
}

// Settings returns what has been set on the queue.
type Settings struct {
	At *projection.Point `json:"at,omitzero"`
	Replies[projection.Settings]
}
