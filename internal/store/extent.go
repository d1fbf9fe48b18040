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
	Count   int64
}

// Fields implements [codec.Record].
func (x *Extent) Fields(c *codec.Codec) {
	codec.Int(c, &x.Last)
	codec.Int(c, &x.Horizon)
	codec.Int(c, &x.Count)
}

func (x *Extent) add(seq int64) {
	if seq > x.Last+1 {
		x.Horizon = seq
	}
	if seq > x.Last {
		x.Last, x.Count = seq, x.Count+1
	}
}

func (x *Extent) erase(seq int64) { x.Horizon, x.Count = max(x.Horizon, seq+1), x.Count-1 }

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
