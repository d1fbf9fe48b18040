package backend

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/projection"
)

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
