package txn

import (
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

var bounds = [...]float64{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 900, 3600, 21600}

// A Meter measures the work of the process that has the file.
type Meter struct{ wait, run, commit histogram }

type histogram struct {
	counts [len(bounds) + 1]int64
	sum    float64
}

func (h *histogram) observe(d time.Duration) {
	seconds := max(d, 0).Seconds()
	bucket, _ := slices.BinarySearch(bounds[:], seconds)
	h.counts[bucket]++
	h.sum += seconds
}

func (h histogram) report() projection.Histogram {
	return projection.Histogram{Bounds: slices.Clone(bounds[:]), Counts: h.counts[:], Sum: h.sum}
}

// observe takes an event, and its job as it was before. It accepts a nil meter.
func (m *Meter) observe(job *index.Job, e *eventlog.Event) {
	switch now := e.Time.UnixNano(); {
	case m == nil:
	case e.Kind == eventlog.Claimed:
		m.wait.observe(time.Duration(now - job.WaitingSince()))
	case e.Kind == eventlog.Succeeded, e.Kind == eventlog.Failed && e.Cause != eventlog.CauseLost && e.Cause != eventlog.CauseUnknownTask:
		m.run.observe(time.Duration(now - job.StartedAt))
	}
}

// ObserveCommit counts the time of a commit.
func (m *Meter) ObserveCommit(d time.Duration) { m.commit.observe(d) }

// Report returns a copy of the measurements, with a queue's totals.
func (m *Meter) Report(totals *eventlog.Totals) projection.Measurements {
	for _, cause := range eventlog.Causes() {
		totals.Failures[cause] += 0
	}
	return projection.Measurements{Wait: m.wait.report(), Run: m.run.report(), Commit: m.commit.report(), Totals: *totals}
}
