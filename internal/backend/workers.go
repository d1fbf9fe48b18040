package backend

import (
	"cmp"
	"encoding/json"
	"regexp"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/projection"
)

// MaxConcurrency bounds the jobs that one worker runs at a time.
const MaxConcurrency = 100_000

var workerID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`)

// CheckWorkerID refuses an id that could not be part of a file's name.
func CheckWorkerID(id string) error {
	if !workerID.MatchString(id) {
		return errs.Invalid("a worker's id is 1 to 40 letters, digits, dashes and underscores, not %.50q", id)
	}
	return nil
}

// CheckWorker refuses an introduction with a bad name or number.
func CheckWorker(w *projection.WorkerInfo) error {
	err := cmp.Or(
		CheckWorkerID(w.ID),
		limits.CheckName("worker name", w.Name),
		limits.CheckName("worker version", cmp.Or(w.Version, "-")),
	)
	for _, task := range w.Tasks {
		err = cmp.Or(err, limits.CheckName("task name", task))
	}
	for _, queue := range w.Queues {
		err = cmp.Or(err, limits.CheckName("queue name", queue))
	}
	return err
}

// An Exchange is a worker's one call, and its heartbeat. It states what the worker
// holds, so it can be repeated, and a lost reply loses nothing. A worker acts
// only on the reply to its latest exchange.
type Exchange struct {
	Worker projection.WorkerInfo `json:"worker"`
	// Turn rises from one exchange to the next, so that one which is overtaken has no effect.
	Turn int64 `json:"turn"`
	// Since makes the exchange brief. It is the turn of the last reply that the worker acted on. Holding
	// and Stopping then need only the claims which that reply named, and of Worker only the ID counts.
	// An owner that does not know the rest answers [errs.ErrInvalid], and gets a full exchange next.
	Since   int64          `json:"since,omitzero"`
	Notes   []rules.Note   `json:"notes,omitempty"`
	Reports []rules.Report `json:"reports,omitempty"`
	// Holding and Stopping list the claims received and not reported: Stopping
	// those that the worker was told to stop, Holding the others.
	Holding  []int64 `json:"holding,omitempty"`
	Stopping []int64 `json:"stopping,omitempty"`
	Free     int     `json:"free"`             // the most claims to hand out
	Leaving  bool    `json:"leaving,omitzero"` // this is its last exchange
	Waits            // only if it carries no note or report
	Replies[Assignment]
}

// IsBrief reports whether the exchange states only what has changed.
func (c *Exchange) IsBrief() bool { return c.Since != 0 }

// Check implements [Checker].
func (c *Exchange) Check(time.Time) (err error) {
	if c.Free < 0 || c.Free > MaxConcurrency {
		return errs.Invalid("a worker has from 0 to %d free slots, not %d", MaxConcurrency, c.Free)
	}
	if c.IsBrief() && (c.Since < 0 || c.Since >= c.Turn || c.Leaving) {
		return errs.Invalid("since must be an earlier turn, and a worker that is leaving must leave it out")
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
	// Brief is set if the owner accepts [Exchange.Since].
	Brief bool `json:"brief,omitzero"`
}

// A Claim is an attempt for a worker to run.
type Claim struct {
	Claim int64  `json:"claim"`
	Job   int64  `json:"job"`
	UID   string `json:"uid"`
	// Spec has its After in Parents, and the MaxAttempts that the job has now.
	eventlog.Spec
	Attempt int       `json:"attempt"`
	Parents []int64   `json:"parents,omitempty"`
	Tick    time.Time `json:"tick,omitzero"` // of the schedule that enqueued the job
	// Steps holds the values that earlier attempts have recorded, by name.
	Steps map[string]json.RawMessage `json:"steps,omitempty"`
}

// NewClaim describes an attempt, given the job's events. It needs only the first, and those that record steps.
func NewClaim(events []eventlog.Event, attempt, maxAttempts int) Claim {
	enqueued := &events[0]
	c := Claim{Job: enqueued.Job, UID: enqueued.UID(), Spec: enqueued.Spec, Attempt: attempt, Parents: enqueued.After}
	c.MaxAttempts, c.After = maxAttempts, nil
	if enqueued.Schedule != "" {
		c.Tick = enqueued.RunAt
	}
	for i := range events {
		if events[i].Note != eventlog.NoteStep {
			continue
		}
		if c.Steps == nil {
			c.Steps = map[string]json.RawMessage{}
		}
		c.Steps[events[i].Text] = events[i].Value
	}
	return c
}

// Workers lists the workers that are connected.
type Workers struct {
	Replies[WorkerList]
}

// A WorkerList is in the order of the workers' names.
type WorkerList struct {
	Workers []projection.WorkerStatus `json:"workers"`
}
