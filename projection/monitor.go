package projection

import (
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

// A Histogram counts durations by size.
type Histogram struct {
	Bounds []float64 `json:"bounds"` // the upper ends of the buckets, in seconds
	Counts []int64   `json:"counts"` // by bucket, and last those above all bounds
	Sum    float64   `json:"sum"`    // in seconds
}

// Measurements describes a queue's work. Its histograms start when a process opens
// the file, and its Totals cover the queue's whole life.
type Measurements struct {
	Wait   Histogram `json:"wait"`   // from when a job could have run until it was claimed
	Run    Histogram `json:"run"`    // of attempts whose handler succeeded or failed
	Commit Histogram `json:"commit"` // the time to write and sync
	eventlog.Totals
}
