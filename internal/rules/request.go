package rules

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/settings"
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
	eventlog.Spec
	// These two hide those of the Spec, because their zero values mean something.
	MaxAttempts Attempts          `json:"max_attempts,omitzero"`
	Backoff     *eventlog.Backoff `json:"backoff,omitzero"`

	Delay eventlog.Seconds `json:"delay_seconds,omitzero"`
	RunAt time.Time        `json:"run_at,omitzero"`
	// AfterEntries names parents among the earlier entries of the same batch, from 0.
	AfterEntries []int `json:"after_entries,omitempty"`
}

// Attempts is a number of attempts that JSON cannot give as 0: whoever writes that
// means no retries, and would get the default.
type Attempts int

// UnmarshalJSON implements [json.Unmarshaler].
func (a *Attempts) UnmarshalJSON(text []byte) error {
	n := DefaultMaxAttempts
	err := json.Unmarshal(text, &n)
	*a = Attempts(n)
	return cmp.Or(err, limits.CheckMaxAttempts(n))
}

// Check refuses a job that is past a limit, whatever the queue holds.
func (n *NewJob) Check(now time.Time) error {
	switch {
	case n.Delay < 0:
		return errs.Invalid("the delay is %s; it cannot be negative", n.Delay)
	case n.Timeout < 0:
		return errs.Invalid("the timeout is %s; it cannot be negative", n.Timeout)
	case n.Delay != 0 && !n.RunAt.IsZero():
		return errs.Invalid("a job can have a delay or a run time, but not both")
	case n.Backoff != nil && (n.Backoff.Base < 0 || n.Backoff.Limit < n.Backoff.Base):
		return errs.Invalid("the backoff is %s up to %s; its base must be from 0 to its limit", n.Backoff.Base, n.Backoff.Limit)
	case len(n.After)+len(n.AfterEntries) > limits.MaxParents:
		return errs.Invalid("the job has %d parents; the limit is %d", len(n.After)+len(n.AfterEntries), limits.MaxParents)
	}
	for _, key := range []string{n.Key, n.Unique, n.Idempotent} {
		if key != "" && limits.CheckName("key", key) != nil {
			return limits.CheckName("key", key)
		}
	}
	return cmp.Or(
		limits.CheckName("task name", n.Task),
		limits.CheckName("queue name", cmp.Or(n.Queue, DefaultQueue)),
		limits.CheckMaxAttempts(cmp.Or(int(n.MaxAttempts), DefaultMaxAttempts)),
		limits.CheckPriority(n.Priority),
		limits.CheckTime("run time", n.runAt(now)),
		limits.CheckHeaders(n.Headers),
		limits.CheckValue("payload", n.Payload),
	)
}

// Size is what the job counts towards [limits.MaxBatchBytes].
func (n *NewJob) Size() int {
	return len(n.Payload) + limits.HeaderBytes(n.Headers) + 8*(len(n.After)+len(n.AfterEntries))
}

// CheckBatch refuses a batch that is past a limit, whatever the queue holds.
func CheckBatch(jobs []NewJob, now time.Time) error {
	size := 0
	for i := range jobs {
		size += jobs[i].Size()
		if err := limits.CheckBatchSize(len(jobs), size); err != nil {
			return err
		}
		err := jobs[i].Check(now)
		for _, entry := range jobs[i].AfterEntries {
			if err == nil && (entry < 0 || entry >= i) {
				err = errs.Invalid("a job can wait only for earlier entries of its batch, and index %d is not below its own, %d", entry, i)
			}
		}
		if err != nil {
			return limits.InBatch(err, i, len(jobs))
		}
	}
	return nil
}

func (n *NewJob) runAt(now time.Time) time.Time {
	if !n.RunAt.IsZero() {
		return n.RunAt.UTC()
	}
	return now.Add(n.Delay.Duration())
}

// CheckSchemas refuses a batch in which a payload does not fit its task's schema.
func CheckSchemas(jobs []NewJob, schemas *settings.Schemas) error {
	for i := range jobs {
		if err := schemas.Check(jobs[i].Task, jobs[i].payload()); err != nil {
			return limits.InBatch(err, i, len(jobs))
		}
	}
	return nil
}

// spec returns what the job is asked to be, with the defaults for what it leaves unset.
func (n *NewJob) spec() eventlog.Spec {
	spec := n.Spec
	spec.Queue = cmp.Or(n.Queue, DefaultQueue)
	spec.Payload = n.payload()
	spec.MaxAttempts = cmp.Or(int(n.MaxAttempts), DefaultMaxAttempts)
	spec.Backoff = eventlog.Backoff{Base: eventlog.Seconds(DefaultBackoffBase), Limit: eventlog.Seconds(DefaultBackoffLimit)}
	if n.Backoff != nil {
		spec.Backoff = *n.Backoff
	}
	if len(n.Headers) == 0 {
		spec.Headers = nil
	}
	return spec
}

func (n *NewJob) payload() json.RawMessage {
	if len(n.Payload) == 0 {
		return json.RawMessage("{}")
	}
	return n.Payload
}
