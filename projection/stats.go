package projection

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// Counts describes the jobs that one named queue, or all of them, keeps.
type Counts struct {
	Queued    int64 `json:"queued"`
	Running   int64 `json:"running"`
	Retrying  int64 `json:"retrying"`
	Waiting   int64 `json:"waiting"`
	Succeeded int64 `json:"succeeded"`
	Dead      int64 `json:"dead"`
	Cancelled int64 `json:"cancelled"`
	Failed    int64 `json:"failed"` // always 0: the commit that fails a job also retries or ends it

	Paused    bool             `json:"paused,omitzero"`    // of a named queue
	Due       int64            `json:"due"`                // queued or retrying jobs whose time has come
	OldestDue eventlog.Seconds `json:"oldest_due_seconds"` // the longest that one of them has waited since it could have run
	Retries   int64            `json:"retries"`
	MeanRun   eventlog.Seconds `json:"mean_run_seconds"` // of attempts whose handler succeeded or failed
}

// Total is the number of jobs in all states.
func (c Counts) Total() int64 {
	return c.Queued + c.Running + c.Retrying + c.Waiting + c.Succeeded + c.Dead + c.Cancelled
}

// Stats describes the whole queue as of the event numbered Seq.
type Stats struct {
	Counts
	Seq       int64             `json:"seq"`
	Queues    map[string]Counts `json:"queues"`
	FileBytes int64             `json:"file_bytes,omitzero"` // unset for a past point
	// Horizon is the Seq from which the log is complete, or 0 if nothing was ever
	// pruned. It is unset for a past point.
	Horizon int64 `json:"horizon,omitzero"`
}

// A Point is a place in the log: the last event up to Time if that is set, or else Seq.
type Point struct {
	Seq  int64     `json:"seq,omitzero"`
	Time time.Time `json:"time,omitzero"`
}

// An Info tells one queue from another.
type Info struct {
	ID      string `json:"id"`      // a UUID, which backups and copies share
	Format  int    `json:"format"`  // of the file
	Version string `json:"version"` // of rewindq in the process that answered
}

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
