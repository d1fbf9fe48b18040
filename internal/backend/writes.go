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

// Size is the bytes of its payloads.
func (c *Enqueue) Size() (size int) {
	for i := range c.Jobs {
		size += len(c.Jobs[i].Payload)
	}
	return size
}

// Check implements [Checker].
func (c *Enqueue) Check(now time.Time) error {
	if err := projection.CheckBatchSize(len(c.Jobs), c.Size()); err != nil {
		return err
	}
	for i := range c.Jobs {
		if err := c.Jobs[i].Check(now); err != nil {
			return projection.InBatch(err, i, len(c.Jobs))
		}
	}
	return nil
}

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
