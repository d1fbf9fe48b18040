package backend

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// An Age names the finished jobs that are old enough to delete.
type Age struct {
	OlderThan eventlog.Seconds `json:"older_than_seconds"`
	Dead      bool             `json:"dead,omitzero"`
}

// AgeOf converts r.
func AgeOf(r projection.Retention) Age { return Age{eventlog.Seconds(r.OlderThan), r.Dead} }

// Retention converts a.
func (a *Age) Retention() projection.Retention {
	return projection.Retention{OlderThan: a.OlderThan.Duration(), Dead: a.Dead}
}

// Check implements [Checker].
func (a *Age) Check(time.Time) error {
	if a.OlderThan < 0 {
		return projection.Invalid("the age is %s; it cannot be negative", a.OlderThan)
	}
	return nil
}

// Prune deletes old jobs, in many small commits.
type Prune struct {
	OlderThan *eventlog.Seconds `json:"older_than_seconds"` // a request that leaves it out must not delete all
	Dead      bool              `json:"dead,omitzero"`
	DryRun    bool              `json:"dry_run,omitzero"`
	Replies[JobCount]
}

// Age names the jobs to delete.
func (c *Prune) Age() *Age { return &Age{*c.OlderThan, c.Dead} }

// Check implements [Checker].
func (c *Prune) Check(now time.Time) error {
	if c.OlderThan == nil {
		return projection.Invalid("a prune needs older_than_seconds; 0 deletes finished jobs of any age")
	}
	return c.Age().Check(now)
}

// A JobCount is the number of jobs that a call changed, or would have.
type JobCount struct {
	Jobs int64 `json:"jobs"`
}

// SetRetention has the queue prune itself. An age of 0 keeps everything.
type SetRetention struct {
	Age
	Once
	Replies[Empty]
}

// Rewrite copies the log to a new file, deriving all else afresh, and puts that
// file in the old one's place.
type Rewrite struct {
	Replies[Empty]
}
