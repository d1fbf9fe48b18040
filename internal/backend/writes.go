package backend

import (
	"time"

	"github.com/rewindq/rewindq/projection"
)

// Empty is the reply of a call that has nothing to say but that it is done.
type Empty struct{}

// Enqueue adds all of its jobs or none.
type Enqueue struct {
	Jobs []projection.NewJob `json:"jobs"`
	Once
	Replies[projection.Receipt]
}

// Check implements [Checker].
func (c *Enqueue) Check(now time.Time) error { return projection.CheckBatch(c.Jobs, now) }

// Retry makes a job due now, with a fresh budget of attempts.
type Retry struct {
	ID int64 `json:"id"`
	Once
	Replies[Empty]
}

// Cancel ends a job.
type Cancel struct {
	ID int64 `json:"id"`
	Once
	Replies[Empty]
}

// A Batch is independent writes that share a commit. Its reply holds the error
// of each, or nil.
type Batch struct {
	Writes []Write
	Replies[[]error]
}
