package query

import (
	"fmt"
	"math"
	"sort"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/projection"
)

// complete fails if pruning has left a gap at or after the event numbered seq.
func (v *View) complete(seq int64) error {
	if seq < v.Horizon {
		var first eventlog.Event
		if err := v.Event(v.Horizon, &first); err != nil {
			return err
		}
		return fmt.Errorf("%w; it is complete from event %d, at %s", errs.ErrPruned, v.Horizon, first.Time.Format(time.RFC3339))
	}
	return nil
}

// locate returns the Seq of a point's last whole command, and the point's time.
// Nil means the present, whenever that is.
func locate(s Source, point *projection.Point) (seq int64, at time.Time, err error) {
	if point == nil {
		return math.MaxInt64, at, nil
	}
	err = s.View(func(v *View) (err error) {
		v.Unlock()
		if point.Time.IsZero() {
			seq, at, err = v.commandEndBy(point.Seq)
			return err
		}
		at = point.Time
		seq, err = v.LastEventBy(at) // The events of a command share their time, so this needs no rounding.
		return err
	})
	return seq, at, err
}

// commandEndBy returns the Seq and the time of the last event up to seq that ends a command.
func (v *View) commandEndBy(seq int64) (int64, time.Time, error) {
	var event eventlog.Event
	if seq < 0 || seq > v.Head {
		return 0, event.Time, errs.Invalid("there is no event %d; the log ends at %d", seq, v.Head)
	}
	for ; seq > 0 && (seq >= v.Horizon || v.Has(seq)); seq-- {
		if err := v.Event(seq, &event); err != nil || !event.Continued {
			return seq, event.Time, err
		}
	}
	return seq, event.Time, nil
}

// LastEventBy bisects the log. If the clock was ever set back, a time can name
// several places in it, and this finds one of them.
func (v *View) LastEventBy(at time.Time) (int64, error) {
	var failure error
	seq := sort.Search(int(v.Head), func(i int) bool {
		for e, err := range v.Entries(store.From(int64(i) + 1)) {
			if err != nil {
				failure = err
			}
			return err != nil || index.TimeOf(e.Time).After(at)
		}
		return true
	})
	return int64(seq), failure
}

// firstKept returns the Seq of the first event from seq on.
func (v *View) firstKept(seq int64) (int64, error) {
	for e, err := range v.Entries(store.From(seq)) {
		if err != nil {
			return 0, err
		}
		return e.Seq, nil
	}
	return seq, nil
}
