package backend

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/projection"
)

// Prune deletes old jobs, in many small commits.
type Prune struct {
	OlderThan *eventlog.Seconds `json:"older_than_seconds"` // a request that leaves it out must not delete all
	Dead      bool              `json:"dead,omitzero"`
	DryRun    bool              `json:"dry_run,omitzero"`
	Replies[JobCount]
}

// Check implements [Checker].
func (c *Prune) Check(time.Time) error {
	if c.OlderThan == nil {
		return errs.Invalid("a prune needs older_than_seconds; 0 deletes finished jobs of any age")
	}
	return checkAge(*c.OlderThan)
}

func checkAge(age eventlog.Seconds) error {
	if age < 0 {
		return errs.Invalid("the age is %s; it cannot be negative", age)
	}
	return nil
}

// A JobCount is the number of jobs that a call changed, or would have.
type JobCount struct {
	Jobs int64 `json:"jobs"`
}

// SetRetention has the queue prune itself. An age of 0 keeps everything.
type SetRetention struct {
	projection.Retention
	Once
	Replies[Empty]
}

// Check implements [Checker].
func (c *SetRetention) Check(time.Time) error { return checkAge(c.OlderThan) }

// Rewrite copies the log to a new file, deriving all else afresh, and puts that
// file in the old one's place.
type Rewrite struct {
	Replies[Empty]
}
