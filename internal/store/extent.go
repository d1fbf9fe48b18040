package store

import (
	"fmt"

	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/store/bolt"
)

// The Extent says which events the bbolt file holds.
type Extent struct {
	Last    int64
	Horizon int64 // from this Seq on, none is missing
	Count   int64 // including those that are erased and have yet to be swept
	// Erasures have taken effect, and their events may still be in blocks.
	Erasures []Erasure
}

// Fields implements [codec.Record].
func (x *Extent) Fields(c *codec.Codec) {
	codec.Int(c, &x.Last)
	codec.Int(c, &x.Horizon)
	codec.Int(c, &x.Count)
	count := len(x.Erasures)
	codec.Int(c, &count)
	for i := range min(count, maxErasures) {
		if c.Decoding() {
			x.Erasures = append(x.Erasures, Erasure{})
		}
		x.Erasures[i].fields(c)
	}
}

// add takes events that are appended, and reports whether the file lacked them.
func (x *Extent) add(first, last int64) bool {
	if first > x.Last+1 {
		x.Horizon = first
	}
	isNew := first > x.Last
	x.Last = max(x.Last, last)
	return isNew
}

// erases reports whether an event is no longer part of the log.
func (x *Extent) erases(e *codec.Entry) bool {
	for i := range x.Erasures {
		if x.Erasures[i].covers(e) {
			return true
		}
	}
	return false
}

// missing returns the error for the events from first up to last, unless they may have been pruned.
func (x *Extent) missing(first, last int64) error {
	first = max(first, x.Horizon, 1)
	switch {
	case first > last:
		return nil
	case first == last:
		return fmt.Errorf("%w: event %d is missing", errs.ErrDamaged, first)
	}
	return fmt.Errorf("%w: events %d to %d are missing", errs.ErrDamaged, first, last)
}

func readExtent(ps *bolt.Pages) (x Extent, err error) {
	err = requireMeta(ps, ExtentKey, &x)
	return x, err
}
