package checkpoint

import (
	"math"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/internal/store"
)

// Each checkpoint appends the counts of its seconds to a table, so that a chart
// reads a few numbers a second. A record's key is its latest second, and then the checkpoint's Seq.
const activityTable codec.Table = "activity"

// activity holds a column of Unix seconds, and beside it one for each kind counted.
type activity [5][]int64

func (a *activity) Fields(c *codec.Codec) {
	for i := range a {
		c.IDs(&a[i])
	}
}

func (a *activity) count(e *eventlog.Event) {
	var column int
	switch e.Kind {
	case eventlog.Enqueued:
		column = 1
	case eventlog.Succeeded:
		column = 2
	case eventlog.Failed:
		column = 3
	case eventlog.Dead:
		column = 4
	default:
		return
	}
	if n, second := len(a[0]), e.Time.Unix(); n == 0 || a[0][n-1] != second {
		for i := range a {
			a[i] = append(a[i], 0)
		}
		a[0][n] = second
	}
	a[column][len(a[0])-1]++
}

func (a *activity) checkpoint(seq int64, batch *store.Batch) {
	if len(a[0]) > 0 {
		batch.Put(activityTable, append(codec.IntKey(slices.Max(a[0])), codec.IntKey(seq)...), a)
	}
}

// checkpointOf returns the Seq of the checkpoint that left a record.
func checkpointOf(stored store.Stored) int64 { return stored.Key[len(stored.Key)/2:].Int() }

// dropActivity deletes the oldest counts, as far as they are of pruned history. The
// last of those stays, to tell [SeqBefore] how late the events before the horizon can be.
func dropActivity(horizon int64, r archive.Reader, batch *store.Batch) {
	var older codec.Key
	for stored := range r.Scan(activityTable, nil, false) {
		if checkpointOf(stored) >= horizon {
			break
		}
		if older != nil {
			batch.Delete(activityTable, older)
		}
		older = stored.Key
	}
}

// SeqBefore returns a Seq up to which no event that a [Chart] counts is as late as t,
// even if the clock was set back. It is mostly that of the last checkpoint before t.
func SeqBefore(t time.Time, r archive.Reader) int64 {
	second, firstLate := codec.IntKey(max(t.Unix(), 0)), int64(math.MaxInt64)
	for stored := range r.Scan(activityTable, second, false) {
		firstLate = min(firstLate, checkpointOf(stored))
	}
	for stored := range r.Scan(activityTable, second, true) {
		if seq := checkpointOf(stored); seq < firstLate {
			return seq
		}
	}
	return 0
}
