package engine

import (
	"fmt"
	"sort"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// complete fails if pruning has left a gap at or after the event numbered seq.
func (v *view) complete(seq int64) error {
	if seq < v.horizon {
		var first eventlog.Event
		if err := v.Event(v.horizon, &first); err != nil {
			return err
		}
		return fmt.Errorf("%w; it is complete from event %d, at %s", backend.ErrPruned, v.horizon, first.Time.Format(time.RFC3339))
	}
	return nil
}

// locate returns the Seq of a point's last whole command, and the point's time.
// Nil means the present.
func (v *view) locate(point *backend.Point) (seq int64, at time.Time, err error) {
	if point == nil {
		return v.head, at, nil
	}
	if !point.Time.IsZero() { // The events of a command share their time, so this needs no rounding.
		seq, err = v.lastEventBy(point.Time)
		return seq, point.Time, err
	}
	seq = point.Seq
	if seq < 0 || seq > v.head {
		err = projection.Invalid("there is no event %d; the log ends at %d", seq, v.head)
	}
	var event eventlog.Event
	for ; err == nil && seq > 0 && (seq >= v.horizon || v.Has(seq)); seq-- {
		err = v.Event(seq, &event)
		if !event.Continued {
			break
		}
	}
	return seq, event.Time, err
}

// lastEventBy bisects the log. If the clock was ever set back, a time can name
// several places in it, and this finds one of them.
func (v *view) lastEventBy(at time.Time) (int64, error) {
	var failure error
	seq := sort.Search(int(v.head), func(i int) bool {
		for event, err := range v.Events(int64(i) + 1) {
			if err != nil {
				failure = err
			}
			return event.Time.After(at)
		}
		return true
	})
	return int64(seq), failure
}
