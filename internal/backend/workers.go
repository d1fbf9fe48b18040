package backend

import (
	"cmp"
	"encoding/json"
	"regexp"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// MaxConcurrency bounds the jobs that one worker runs at a time.
const MaxConcurrency = 100_000

// WorkerInfo is how a worker introduces itself.
type WorkerInfo struct {
	ID          string   `json:"id"` // random, and new each time that it starts
	Name        string   `json:"name"`
	Version     string   `json:"version"`
	Process     string   `json:"process"` // equal for workers that die together
	Tasks       []string `json:"tasks"`
	Queues      []string `json:"queues"` // empty means all
	Concurrency int      `json:"concurrency"`
	// Draining is set for a worker that leaves once nothing is due. It gets the jobs of unknown tasks at once.
	Draining bool `json:"draining,omitzero"`
}

var workerID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`)

// CheckID refuses an id that could not be part of a file's name.
func (w *WorkerInfo) CheckID() error {
	if !workerID.MatchString(w.ID) {
		return projection.Invalid("a worker's id is 1 to 40 letters, digits, dashes and underscores, not %.50q", w.ID)
	}
	return nil
}

// Check refuses an introduction with a bad name or number.
func (w *WorkerInfo) Check() error {
	err := cmp.Or(
		w.CheckID(),
		projection.CheckName("worker name", w.Name),
		projection.CheckName("worker version", cmp.Or(w.Version, "-")),
	)
	for _, task := range w.Tasks {
		err = cmp.Or(err, projection.CheckName("task name", task))
	}
	for _, queue := range w.Queues {
		err = cmp.Or(err, projection.CheckName("queue name", queue))
	}
	return err
}

// An Exchange is a worker's one call, and its heartbeat. It states all that the
// worker holds, so it can be repeated, and a lost reply loses nothing. A worker
// acts only on the reply to its latest exchange.
type Exchange struct {
	Worker WorkerInfo `json:"worker"`
	// Turn rises from one exchange to the next, so that one which is overtaken has no effect.
	Turn    int64               `json:"turn"`
	Notes   []projection.Note   `json:"notes,omitempty"`
	Reports []projection.Report `json:"reports,omitempty"`
	// Holding and Stopping list the claims received and not reported: Stopping
	// those that the worker was told to stop, Holding the others.
	Holding  []int64 `json:"holding,omitempty"`
	Stopping []int64 `json:"stopping,omitempty"`
	Free     int     `json:"free"`             // the most claims to hand out
	Leaving  bool    `json:"leaving,omitzero"` // this is its last exchange
	Waits            // only if it carries no note or report
	Replies[Assignment]
}

// Check implements [Checker].
func (c *Exchange) Check(time.Time) (err error) {
	if c.Free < 0 || c.Free > MaxConcurrency {
		return projection.Invalid("a worker has from 0 to %d free slots, not %d", MaxConcurrency, c.Free)
	}
	for i := range c.Notes {
		err = cmp.Or(err, c.Notes[i].Check())
	}
	for i := range c.Reports {
		err = cmp.Or(err, c.Reports[i].Check())
	}
	return err
}

// An Assignment answers an exchange, whose notes and reports are then on disk.
type Assignment struct {
	Claims    []Claim `json:"claims"`
	Cancelled []int64 `json:"cancelled,omitempty"` // held claims to stop: their jobs were cancelled
	Ended     []int64 `json:"ended,omitempty"`     // held claims to stop: they were given up as lost
	Refused   []int64 `json:"refused,omitempty"`   // reported claims that had ended otherwise
	// Lease is how long from this reply a worker on another machine may stay silent before its jobs are lost.
	Lease eventlog.Seconds `json:"lease_seconds"`
	// Throttled is set if there is no claim, but waiting may bring one: a rate limit holds
	// due jobs back, the worker's process runs a suspect job, or Recovering is set.
	Throttled bool `json:"throttled,omitzero"`
	// Recovering is set if there is no claim, and jobs are about to be lost by a worker that the owner has never heard from.
	Recovering bool `json:"recovering,omitzero"`
}

// A Claim is an attempt for a worker to run.
type Claim struct {
	Claim       int64             `json:"claim"`
	Job         int64             `json:"job"`
	UID         string            `json:"uid"`
	Task        string            `json:"task"`
	Queue       string            `json:"queue"`
	Payload     json.RawMessage   `json:"payload"`
	Attempt     int               `json:"attempt"`
	MaxAttempts int               `json:"max_attempts"`
	Timeout     eventlog.Seconds  `json:"timeout_seconds,omitzero"`
	Key         string            `json:"key,omitzero"`
	Headers     map[string]string `json:"headers,omitempty"`
	Parents     []int64           `json:"parents,omitempty"`
	Tick        time.Time         `json:"tick,omitzero"` // of the schedule that enqueued the job
	// Steps holds the values that earlier attempts have recorded, by name.
	Steps map[string]json.RawMessage `json:"steps,omitempty"`
}

// Workers lists the workers that are connected.
type Workers struct {
	Replies[WorkerList]
}

// A WorkerList is in the order of the workers' names.
type WorkerList struct {
	Workers []WorkerStatus `json:"workers"`
}

// A WorkerStatus says who a worker is and what it is running.
type WorkerStatus struct {
	WorkerInfo
	LastSeen time.Time `json:"last_seen"`
	// Silent is set if it has missed its heartbeats: it may be frozen or cut off.
	Silent  bool         `json:"silent"`
	Running []RunningJob `json:"running"`
}

// A RunningJob is an attempt in a worker's hands.
type RunningJob struct {
	ID        int64     `json:"id"`
	Task      string    `json:"task"`
	Attempt   int       `json:"attempt"`
	StartedAt time.Time `json:"started_at"`
}
