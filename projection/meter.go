package projection

import (
	"maps"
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

// Measurements describes the work of the process that has the file, since it opened it.
type Measurements struct {
	Wait     Histogram                `json:"wait"`   // from due to claimed
	Run      Histogram                `json:"run"`    // of attempts whose handler succeeded or failed
	Commit   Histogram                `json:"commit"` // the time to write and sync
	Failures map[eventlog.Cause]int64 `json:"failures"`
}

// NewMeasurements returns measurements of nothing.
func NewMeasurements() *Measurements {
	empty := Histogram{Bounds: bounds, Counts: make([]int64, len(bounds)+1)}
	m := (&Measurements{empty, empty, empty, map[eventlog.Cause]int64{}}).Clone()
	for _, cause := range eventlog.Causes() {
		m.Failures[cause] = 0
	}
	return m
}

// Clone returns a copy that shares nothing with m.
func (m *Measurements) Clone() *Measurements {
	clone := func(h Histogram) Histogram { return Histogram{slices.Clone(h.Bounds), slices.Clone(h.Counts), h.Sum} }
	return &Measurements{clone(m.Wait), clone(m.Run), clone(m.Commit), maps.Clone(m.Failures)}
}

// observe takes an event, and its job as it was before.
func (m *Measurements) observe(job *Row, e *eventlog.Event) {
	now := e.Time.UnixNano()
	switch e.Kind {
	case eventlog.Claimed:
		m.Wait.Observe(time.Duration(now - max(job.runAt, job.ChangedAt)))
	case eventlog.Succeeded, eventlog.Failed:
		if e.Cause != "" {
			m.Failures[e.Cause]++
		}
		if e.Cause != eventlog.CauseLost && e.Cause != eventlog.CauseUnknownTask {
			m.Run.Observe(time.Duration(now - job.startedAt))
		}
	}
}
