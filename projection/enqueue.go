package projection

import (
	"cmp"
	"encoding/json"
	"slices"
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
	MaxAttempts Attempts          `json:"max_attempts,omitzero"`
	Backoff     *eventlog.Backoff `json:"backoff,omitzero"`
	Timeout     eventlog.Seconds  `json:"timeout_seconds,omitzero"`
	Delay       eventlog.Seconds  `json:"delay_seconds,omitzero"`
	RunAt       time.Time         `json:"run_at,omitzero"`
	Key         string            `json:"key,omitzero"`
	Unique      string            `json:"unique,omitzero"`
	Idempotent  string            `json:"idempotent,omitzero"`
	Headers     map[string]string `json:"headers,omitempty"`
	After       []int64           `json:"after,omitempty"`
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
	return cmp.Or(err, CheckMaxAttempts(n))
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
	case len(n.After)+len(n.AfterEntries) > MaxParents:
		return Invalid("the job has %d parents; the limit is %d", len(n.After)+len(n.AfterEntries), MaxParents)
	}
	for _, key := range []string{n.Key, n.Unique, n.Idempotent} {
		if key != "" && CheckName("key", key) != nil {
			return CheckName("key", key)
		}
	}
	return cmp.Or(
		CheckName("task name", n.Task),
		CheckName("queue name", cmp.Or(n.Queue, DefaultQueue)),
		CheckMaxAttempts(cmp.Or(int(n.MaxAttempts), DefaultMaxAttempts)),
		checkPriority(n.Priority),
		checkTime("run time", n.runAt(now)),
		checkHeaders(n.Headers),
		CheckValue("payload", n.Payload),
	)
}

// Size is what the job counts towards [MaxBatchBytes].
func (n *NewJob) Size() int {
	return len(n.Payload) + headerBytes(n.Headers) + 8*(len(n.After)+len(n.AfterEntries))
}

// CheckBatch refuses a batch that is past a limit, whatever the queue holds.
func CheckBatch(jobs []NewJob, now time.Time) error {
	size := 0
	for i := range jobs {
		size += jobs[i].Size()
		if err := CheckBatchSize(len(jobs), size); err != nil {
			return err
		}
		err := jobs[i].Check(now)
		for _, entry := range jobs[i].AfterEntries {
			if err == nil && (entry < 0 || entry >= i) {
				err = Invalid("a job can wait only for earlier entries of its batch, and index %d is not below its own, %d", entry, i)
			}
		}
		if err != nil {
			return InBatch(err, i, len(jobs))
		}
	}
	return nil
}

// CheckBatchSize refuses a batch that has grown past its limits.
func CheckBatchSize(jobs, payloadBytes int) error {
	if jobs > MaxBatchJobs {
		return Invalid("one batch holds at most %d jobs; split it", MaxBatchJobs)
	}
	if payloadBytes > MaxBatchBytes {
		return Invalid("one batch holds at most %d MiB of payloads, headers and parent ids; split it", MaxBatchBytes>>20)
	}
	return nil
}

func (n *NewJob) runAt(now time.Time) time.Time {
	if !n.RunAt.IsZero() {
		return n.RunAt.UTC()
	}
	return now.Add(n.Delay.Duration())
}

// fill sets all that the job decides of its enqueued event. Events are large, so it
// works in place, and e can be used for one job after another.
func (n *NewJob) fill(e *eventlog.Event, id int64, now time.Time) {
	e.Kind, e.Job, e.Time, e.RunAt = eventlog.Enqueued, id, now, n.runAt(now)
	e.Task, e.Queue, e.Payload = n.Task, cmp.Or(n.Queue, DefaultQueue), n.payload()
	e.Key, e.Unique, e.Idempotent, e.Headers = n.Key, n.Unique, n.Idempotent, nil
	e.Priority, e.MaxAttempts, e.Timeout = n.Priority, cmp.Or(int(n.MaxAttempts), DefaultMaxAttempts), n.Timeout
	e.Backoff = eventlog.Backoff{Base: eventlog.Seconds(DefaultBackoffBase), Limit: eventlog.Seconds(DefaultBackoffLimit)}
	if len(n.Headers) > 0 {
		e.Headers = n.Headers
	}
	if n.Backoff != nil {
		e.Backoff = *n.Backoff
	}
}

func (n *NewJob) payload() json.RawMessage {
	if len(n.Payload) == 0 {
		return json.RawMessage("{}")
	}
	return n.Payload
}

// Enqueue adds a batch that has passed [CheckBatch]: all of it, or nothing.
func (d *Decider) Enqueue(jobs []NewJob) (Receipt, error) {
	repeats := duplicates{Decider: d}
	receipt, err := d.plan(jobs, &repeats)
	if err != nil {
		return Receipt{}, err
	}
	emit := func(job *entry, e *eventlog.Event) {
		e.Duplicates = nil
		if d.request != "" { // Only the command's first event has it.
			e.Duplicates = receipt.duplicatePairs()
		}
		d.emit(job, e)
	}
	var e eventlog.Event
	for i := range jobs {
		if receipt.duplicate(i) {
			continue
		}
		receipt.fill(&e, jobs, i)
		emit(nil, &e)
	}
	for i := range repeats.notes {
		holder, _ := d.jobs.Get(repeats.notes[i].Job)
		emit(holder, &repeats.notes[i])
	}
	return receipt, nil
}

// plan decides what becomes of each entry, and changes nothing.
func (d *Decider) plan(jobs []NewJob, repeats *duplicates) (Receipt, error) {
	r := Receipt{IDs: make([]int64, len(jobs)), CreatedAt: d.Now, Seed: d.Seed}
	next := d.lastJob + 1
	for i := range jobs {
		n := &jobs[i]
		if repeats.newUnique == nil && i+1 < len(jobs) && n.Unique+n.Idempotent != "" {
			repeats.newUnique, repeats.newIdempotent = map[taskKey]int64{}, map[taskKey]int64{}
		}
		original, err := repeats.original(n, next)
		waits := false
		if err == nil && original == 0 {
			if len(n.After) > 0 && slices.Max(n.After) > d.lastJob {
				return r, InBatch(unknownParent(slices.Max(n.After)), i, len(jobs))
			}
			waits, err = d.mustWait(r.parentsOf(n))
		}
		switch {
		case err != nil:
			return r, InBatch(err, i, len(jobs))
		case original != 0:
			r.IDs[i], r.Duplicates = original, append(r.Duplicates, i)
			continue
		case waits:
			r.Waiting = append(r.Waiting, i)
		}
		r.IDs[i], next = next, next+1
	}
	return r, nil
}
