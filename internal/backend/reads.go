package backend

import (
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/projection"
)

// Get returns a job. If Wait is set, it waits for the job to finish.
type Get struct {
	ID int64             `json:"id"`
	At *projection.Point `json:"at,omitzero"`
	Waits
	Replies[projection.Job]
}

// List returns one page of the jobs that match a filter.
type List struct {
	projection.Filter
	At *projection.Point `json:"at,omitzero"`
	Replies[JobPage]
}

// Check implements [Checker].
func (c *List) Check(time.Time) error { return c.Filter.Check() }

// A JobPage can be empty and yet not the last.
type JobPage struct {
	Jobs []projection.Job  `json:"jobs"`
	Next int64             `json:"next"`        // the From of the next page, or 0 after the last
	At   *projection.Point `json:"at,omitzero"` // the At of the next page
}

// History returns a job's events, oldest first.
type History struct {
	ID int64 `json:"id"`
	Replies[EventPage]
}

// Events returns one page of the log. If Wait is set, it waits for the log to reach From.
type Events struct {
	From  int64           `json:"from,omitzero"`
	Kinds []eventlog.Kind `json:"kinds,omitzero"` // nil means all
	Job   int64           `json:"job,omitzero"`
	Task  string          `json:"task,omitzero"`
	Queue string          `json:"queue,omitzero"`
	Kept  bool            `json:"kept,omitzero"` // read on through the gaps that pruning left
	Waits
	Replies[EventPage]
}

// Check implements [Checker].
func (c *Events) Check(time.Time) error {
	for _, kind := range c.Kinds {
		if !slices.Contains(eventlog.Kinds(), kind) {
			return errs.Invalid("unknown kind of event %q; the kinds are %s", kind, errs.List(eventlog.Kinds()))
		}
	}
	if c.From < 0 {
		return errs.Invalid("events count from 1, so there is no event %d", c.From)
	}
	return nil
}

// An EventPage can be empty and yet not the last.
type EventPage struct {
	Events []eventlog.Event `json:"events"`
	Next   int64            `json:"next,omitzero"` // the From of the next page
	Head   int64            `json:"head,omitzero"` // the Seq of the log's last event
	// LastPrune is the Seq of the latest pruned event. A reader of what is kept goes
	// at least that far, to learn which of the jobs that it met are gone.
	LastPrune int64 `json:"last_prune,omitzero"`
}

// Stats counts the jobs.
type Stats struct {
	At *projection.Point `json:"at,omitzero"`
	Replies[projection.Stats]
}

// Info identifies the queue.
type Info struct {
	Replies[projection.Info]
}

// Verify checks every record, and replays the log against the live state.
type Verify struct {
	Replies[Empty]
}

// Explain says why a job is in its state.
type Explain struct {
	ID int64 `json:"id"`
	Replies[projection.Explanation]
}

// Errors groups the failed attempts of the jobs that match. Since applies to the failures.
type Errors struct {
	State projection.State `json:"state,omitzero"`
	Task  string           `json:"task,omitzero"`
	Queue string           `json:"queue,omitzero"`
	Since time.Time        `json:"since,omitzero"`
	Replies[ErrorList]
}

// Filter selects the jobs.
func (c *Errors) Filter() *projection.Filter {
	return &projection.Filter{State: c.State, Task: c.Task, Queue: c.Queue}
}

// Check implements [Checker].
func (c *Errors) Check(time.Time) error { return c.Filter().Check() }

// An ErrorList holds the largest group first.
type ErrorList struct {
	Groups []projection.ErrorGroup `json:"groups"`
}

// Activity counts events in equal steps of time.
type Activity struct {
	From  time.Time        `json:"from"`
	Step  eventlog.Seconds `json:"step_seconds"`
	Steps int              `json:"steps"`
	Replies[ActivityList]
}

// Check implements [Checker].
func (c *Activity) Check(time.Time) error {
	const mostSteps = 10_000
	if step := c.Step.Duration(); step < time.Second || step%time.Second != 0 || c.Steps < 1 || c.Steps > mostSteps {
		return errs.Invalid("activity comes in 1 to %d steps of whole seconds, not %d of %s", mostSteps, c.Steps, c.Step)
	}
	return nil
}

// An ActivityList is in the order of time.
type ActivityList struct {
	Steps []projection.Activity `json:"steps"`
}

// Measure returns the owner's measurements.
type Measure struct {
	Replies[projection.Measurements]
}
