package projection

import (
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// A Histogram counts durations by size.
type Histogram struct {
	Bounds []float64 `json:"bounds"` // the upper ends of the buckets, in seconds
	Counts []int64   `json:"counts"` // by bucket, and last those above all bounds
	Sum    float64   `json:"sum"`    // in seconds
}

var bounds = []float64{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 21600}

// Observe counts a duration.
func (h *Histogram) Observe(d time.Duration) {
	seconds := max(d, 0).Seconds()
	bucket, _ := slices.BinarySearch(h.Bounds, seconds)
	h.Counts[bucket]++
	h.Sum += seconds
}

// Measurements describes a queue's work. Its histograms start when a process opens
// the file, and its Totals cover the queue's whole life.
type Measurements struct {
	Wait   Histogram `json:"wait"`   // from when a job could have run until it was claimed
	Run    Histogram `json:"run"`    // of attempts whose handler succeeded or failed
	Commit Histogram `json:"commit"` // the time to write and sync
	eventlog.Totals
}

// NewMeasurements returns measurements of nothing.
func NewMeasurements() *Measurements {
	empty := func() Histogram { return Histogram{Bounds: bounds, Counts: make([]int64, len(bounds)+1)} }
	return &Measurements{Wait: empty(), Run: empty(), Commit: empty()}
}

// With returns a copy of the histograms, together with the totals of a state.
func (m *Measurements) With(l *Live) Measurements {
	clone := func(h Histogram) Histogram { return Histogram{slices.Clone(h.Bounds), slices.Clone(h.Counts), h.Sum} }
	totals := l.Totals()
	for _, cause := range eventlog.Causes() {
		totals.Failures[cause] += 0
	}
	return Measurements{clone(m.Wait), clone(m.Run), clone(m.Commit), *totals}
}

// observe takes an event, and its job as it was before.
func (m *Measurements) observe(job *entry, e *eventlog.Event) {
	now := e.Time.UnixNano()
	switch e.Kind {
	case eventlog.Claimed:
		m.Wait.Observe(time.Duration(now - max(job.dueSince(), job.queue.resumedAt)))
	case eventlog.Succeeded, eventlog.Failed:
		if e.Cause != eventlog.CauseLost && e.Cause != eventlog.CauseUnknownTask {
			m.Run.Observe(time.Duration(now - job.startedAt))
		}
	}
}
