package backend

import (
	"time"

	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/internal/settings"
)

// Empty is the reply of a call that has nothing to say but that it is done.
type Empty struct{}

// Enqueue adds all of its jobs or none.
type Enqueue struct {
	Jobs []rules.NewJob `json:"jobs"`
	Once
	Replies[rules.Receipt]

	// The caller's goroutine checks the payloads. The writer uses its verdict if the schemas are still the same.
	CheckedBy *settings.Schemas `json:"-"`
	Misfit    error             `json:"-"`
}

// Check implements [Checker].
func (c *Enqueue) Check(now time.Time) error { return rules.CheckBatch(c.Jobs, now) }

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
