package checkpoint

import (
	"math"
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/codec"
	"github.com/rewindq/rewindq/projection"
)

// A Chart is activity in equal steps of whole seconds. It counts the events from the
// horizon on, since only those come out the same when the file is rebuilt.
type Chart struct {
	Steps         []projection.Activity
	first, step   int64
	horizon, head int64
	recent        bool // what came since the last checkpoint has been counted
}

// Chart starts n steps at from, with what has happened since the last checkpoint.
func (l *Live) Chart(from time.Time, step time.Duration, n int) *Chart {
	c := &Chart{Steps: make([]projection.Activity, n), first: from.Unix(), step: int64(step / time.Second), horizon: l.Horizon, head: l.Seq}
	for i := range c.Steps {
		c.Steps[i].Time = time.Unix(c.first+int64(i)*c.step, 0).UTC()
	}
	c.recent = l.checkpointed+1 >= c.horizon
	if c.recent {
		c.add(&l.activity)
	}
	return c
}

// Complete adds what the checkpoints hold.
func (c *Chart) Complete(r archive.Reader) error {
	if !c.recent { // No checkpoint has come since the horizon.
		return c.recount(c.head, r)
	}
	edge := c.edge(r)
	for stored := range r.Scan(activityTable, codec.IntKey(max(c.first, 0)), false) {
		seq := checkpointOf(stored)
		if seq < c.horizon {
			continue
		}
		var a activity
		if err := stored.Decode(&a); err != nil {
			return err
		}
		if slices.Min(a[0]) >= c.first+c.step*int64(len(c.Steps)) {
			break
		}
		if seq != edge {
			c.add(&a)
		} else if err := c.recount(seq, r); err != nil {
			return err
		}
	}
	return nil
}

// edge returns the Seq of the checkpoint whose counts may begin before the horizon and end after it.
func (c *Chart) edge(r archive.Reader) int64 {
	edge := int64(math.MaxInt64)
	if c.horizon > 0 {
		for stored := range r.Scan(activityTable, nil, false) {
			if seq := checkpointOf(stored); seq >= c.horizon {
				edge = min(edge, seq)
			}
		}
	}
	return edge
}

// recount adds the events from the horizon up to last.
func (c *Chart) recount(last int64, r archive.Reader) error {
	var a activity
	for e, err := range r.Events(c.horizon) {
		if err != nil {
			return err
		}
		if e.Seq > last {
			break
		}
		a.count(e)
	}
	c.add(&a)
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
