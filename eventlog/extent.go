package eventlog

import (
	"fmt"
)

// The extent says which events the bbolt file holds.
type extent struct {
	last    int64
	horizon int64 // from this Seq on, none is missing
	count   int64
}

func (x *extent) Fields(c *Codec) {
	Int(c, &x.last)
	Int(c, &x.horizon)
	Int(c, &x.count)
}

func (x *extent) add(seq int64) {
	if seq > x.last+1 {
		x.horizon = seq
	}
	if seq > x.last {
		x.last, x.count = seq, x.count+1
	}
}

func (x *extent) erase(seq int64) { x.horizon, x.count = max(x.horizon, seq+1), x.count-1 }

// missing returns the error for the events from first up to last, unless they may have been pruned.
func (x *extent) missing(first, last int64) error {
	first = max(first, x.horizon, 1)
	switch {
	case first > last:
		return nil
	case first == last:
		return fmt.Errorf("%w: event %d is missing", ErrDamaged, first)
	}
	return fmt.Errorf("%w: events %d to %d are missing", ErrDamaged, first, last)
}

func (ps *pages) extent() (x extent, err error) {
	err = ps.readMeta(extentKey, &x)
	return x, err
}
