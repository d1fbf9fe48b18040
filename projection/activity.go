package projection

import (
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// Activity counts the events of a span of time that begins at Time.
type Activity struct {
	Time      time.Time `json:"time"`
	Enqueued  int64     `json:"enqueued"`
	Succeeded int64     `json:"succeeded"`
	Failed    int64     `json:"failed"` // attempts
	Dead      int64     `json:"dead"`
}

// Each checkpoint appends the counts of its seconds to a table, so that a chart
// reads a few numbers a second and no events.
const activityTable eventlog.Table = "activity"

// activity holds a column of Unix seconds, and beside it one for each kind counted.
type activity [5][]int64

func (a *activity) Fields(c *eventlog.Codec) {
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

func (a *activity) checkpoint(seq int64, batch *eventlog.Batch) {
	if len(a[0]) > 0 {
		batch.Put(activityTable, append(eventlog.IntKey(slices.Max(a[0])), eventlog.IntKey(seq)...), a)
	}
}

// dropActivity deletes the oldest counts, as far as they are of pruned history.
func dropActivity(horizon int64, archive Archive, batch *eventlog.Batch) {
	for stored := range archive.Scan(activityTable, nil, false) {
		if stored.Key[len(stored.Key)/2:].Int() >= horizon {
			break
		}
		batch.Delete(activityTable, stored.Key)
	}
}

// A Chart is activity in equal steps of whole seconds.
type Chart struct {
	Steps       []Activity
	first, step int64
}

// Chart starts n steps at from, with what has happened since the last checkpoint.
func (l *Live) Chart(from time.Time, step time.Duration, n int) *Chart {
	c := &Chart{make([]Activity, n), from.Unix(), int64(step / time.Second)}
	for i := range c.Steps {
		c.Steps[i].Time = time.Unix(c.first+int64(i)*c.step, 0).UTC()
	}
	c.add(&l.activity)
	return c
}

// Complete adds what the checkpoints hold.
func (c *Chart) Complete(archive Archive) error {
	for stored := range archive.Scan(activityTable, eventlog.IntKey(max(c.first, 0)), false) {
		var a activity
		if err := stored.Decode(&a); err != nil {
			return err
		}
		if c.add(&a); slices.Min(a[0]) >= c.first+c.step*int64(len(c.Steps)) {
			break
		}
	}
	return nil
}

func (c *Chart) add(a *activity) {
	for i, second := range a[0] {
		if at := (second - c.first) / c.step; second >= c.first && at < int64(len(c.Steps)) {
			s := &c.Steps[at]
			s.Enqueued, s.Succeeded, s.Failed, s.Dead = s.Enqueued+a[1][i], s.Succeeded+a[2][i], s.Failed+a[3][i], s.Dead+a[4][i]
		}
	}
}
