package store

import (
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store/block"
)

// An Erasure takes events out of the log. Readers miss them all from its commit on, however many they
// are. That commit and later ones then sweep them out of their blocks, a bounded number at a time.
type Erasure struct {
	Jobs codec.Ranges // the ids of jobs, all of whose events go
	Own  codec.Ranges // the Seqs at which an event of the queue itself goes
	// The events that have yet to be swept lie from First to Last.
	First, Last int64
}

// maxErasures bounds those that wait to be swept. Whoever erases sweeps before the next, so only crashes add up to more than one.
const maxErasures = 1000

func (x *Erasure) fields(c *codec.Codec) {
	c.IDs((*[]int64)(&x.Jobs))
	c.IDs((*[]int64)(&x.Own))
	codec.Int(c, &x.First)
	codec.Int(c, &x.Last)
}

func (x *Erasure) covers(e *codec.Entry) bool {
	if e.Job == 0 {
		return x.Own.Has(e.Seq)
	}
	return x.Jobs.Has(e.Job)
}

// mayTouch reports whether a block can hold some of its events.
func (x *Erasure) mayTouch(s *block.Summary) bool {
	return x.Jobs.HasAny(s.MinJob, s.MaxJob) || s.MinJob == 0 && x.Own.HasAny(s.First, s.Last)
}

// Unswept reports whether blocks may still hold events that are erased. See [Batch.Sweep].
func (r *Reader) Unswept() (bool, error) {
	x, err := r.extent()
	return len(x.Erasures) > 0, err
}
