package projection

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// The settings of a job that names none.
const (
	DefaultQueue        = "default"
	DefaultMaxAttempts  = 3
	DefaultBackoffBase  = 5 * time.Second
	DefaultBackoffLimit = time.Hour
)

// A NewJob asks for a job. Zero fields take their defaults.
type NewJob struct {
	Task        string            `json:"task"`
	Payload     json.RawMessage   `json:"payload,omitzero"` // well-formed JSON
	Queue       string            `json:"queue,omitzero"`
	Priority    int               `json:"priority,omitzero"`
	MaxAttempts int               `json:"max_attempts,omitzero"`
	Backoff     *eventlog.Backoff `json:"backoff,omitzero"`
	Timeout     eventlog.Seconds  `json:"timeout_seconds,omitzero"`
	Delay       eventlog.Seconds  `json:"delay_seconds,omitzero"`
	RunAt       time.Time         `json:"run_at,omitzero"`
}

// Check refuses a job that is past a limit, whatever the queue holds.
func (n *NewJob) Check(now time.Time) error {
	switch {
	case n.Delay < 0:
		return Invalid("the delay is %s; it cannot be negative", n.Delay)
	case n.Timeout < 0:
		return Invalid("the timeout is %s; it cannot be negative", n.Timeout)
	case n.Delay != 0 && !n.RunAt.IsZero():
		return Invalid("a job can have a delay or a run time, but not both")
	case n.Backoff != nil && (n.Backoff.Base < 0 || n.Backoff.Limit < n.Backoff.Base):
		return Invalid("the backoff is %s up to %s; its base must be from 0 to its limit", n.Backoff.Base, n.Backoff.Limit)
	}
	return cmp.Or(
		CheckName("task name", n.Task),
		CheckName("queue name", cmp.Or(n.Queue, DefaultQueue)),
		CheckMaxAttempts(cmp.Or(n.MaxAttempts, DefaultMaxAttempts)),
		checkPriority(n.Priority),
		checkTime("run time", n.runAt(now)),
		CheckValue("payload", n.Payload),
	)
}

// CheckBatchSize refuses a batch that has grown past its limits.
func CheckBatchSize(jobs, payloadBytes int) error {
	if jobs > MaxBatchJobs {
		return Invalid("one batch holds at most %d jobs; split it", MaxBatchJobs)
	}
	if payloadBytes > MaxBatchBytes {
		return Invalid("one batch holds at most %d MiB of payloads; split it", MaxBatchBytes>>20)
	}
	return nil
}

// InBatch says which of n jobs, counting from 0, an error is about.
func InBatch(err error, i, n int) error {
	if err == nil || n == 1 {
		return err
	}
	return fmt.Errorf("entry %d of %d: %w", i+1, n, err)
}

func (n *NewJob) runAt(now time.Time) time.Time {
	if !n.RunAt.IsZero() {
		return n.RunAt.UTC()
	}
	return now.Add(n.Delay.Duration())
}

func (n *NewJob) event(id int64, now time.Time) eventlog.Event {
	e := eventlog.Event{
		Kind: eventlog.Enqueued, Job: id, Time: now, RunAt: n.runAt(now),
		Task: n.Task, Queue: cmp.Or(n.Queue, DefaultQueue), Payload: n.Payload,
		Priority: n.Priority, MaxAttempts: cmp.Or(n.MaxAttempts, DefaultMaxAttempts), Timeout: n.Timeout,
		Backoff: eventlog.Backoff{Base: eventlog.Seconds(DefaultBackoffBase), Limit: eventlog.Seconds(DefaultBackoffLimit)},
	}
	if n.Backoff != nil {
		e.Backoff = *n.Backoff
	}
	if len(e.Payload) == 0 {
		e.Payload = json.RawMessage("{}")
	}
	return e
}

// A Receipt says what became of a batch of new jobs.
type Receipt struct {
	IDs       []int64   `json:"ids"`
	CreatedAt time.Time `json:"created_at"`
}

// Jobs returns the jobs as they were stored, given what was asked for.
func (r *Receipt) Jobs(asked []NewJob) ([]Job, error) {
	if len(r.IDs) != len(asked) {
		return nil, fmt.Errorf("the queue answered with %d ids for %d jobs", len(r.IDs), len(asked))
	}
	jobs := make([]Job, len(asked))
	for i := range asked {
		var f fold
		e := asked[i].event(r.IDs[i], r.CreatedAt)
		if err := f.apply(&e); err != nil {
			return nil, err
		}
		jobs[i] = f.job
	}
	return jobs, nil
}

// Enqueue adds jobs that have passed [NewJob.Check].
func (d *Decider) Enqueue(jobs []NewJob) (Receipt, error) {
	receipt := Receipt{IDs: make([]int64, len(jobs)), CreatedAt: d.Now}
	for i := range jobs {
		e := jobs[i].event(d.lastJob+1, d.Now)
		d.emit(nil, &e)
		receipt.IDs[i] = e.Job
	}
	return receipt, nil
}
