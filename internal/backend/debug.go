package backend

import (
	"time"

	"github.com/rewindq/rewindq/projection"
)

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
