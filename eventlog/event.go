// Package eventlog keeps a queue's events, and tables derived from them, in one
// bbolt file. It knows how an event is stored and nothing of what it means.
//
// Programs that use a queue import package queue instead.
package eventlog

import (
	"encoding/binary"
	"encoding/json"
	"time"

	"github.com/google/uuid"
)

// Kind says what an event records.
type Kind string

// The kinds of a job's events.
const (
	Enqueued  Kind = "enqueued"
	Unblocked Kind = "unblocked"
	Claimed   Kind = "claimed"
	Succeeded Kind = "succeeded"
	Failed    Kind = "failed"
	Retried   Kind = "retried"
	Dead      Kind = "dead"
	Released  Kind = "released"
	Cancelled Kind = "cancelled"
	Noted     Kind = "noted"
)

// The kinds of the queue's own events, whose Job is 0.
const (
	Announced       Kind = "announced"
	Pruned          Kind = "pruned"
	RetentionSet    Kind = "retention_set"
	Settled         Kind = "settled"
	Paused          Kind = "paused"
	Resumed         Kind = "resumed"
	LimitSet        Kind = "limit_set"
	ScheduleSet     Kind = "schedule_set"
	ScheduleRemoved Kind = "schedule_removed"
	ScheduleSkipped Kind = "schedule_skipped"
	SchemaSet       Kind = "schema_set"
	IDsSkipped      Kind = "ids_skipped"
)

// Cause says how an attempt failed.
type Cause string

// The causes of a failed attempt.
const (
	CauseError       Cause = "error"
	CausePanic       Cause = "panic"
	CauseTimeout     Cause = "timeout"
	CauseLost        Cause = "lost"
	CauseUnknownTask Cause = "unknown_task"
	CauseBadPayload  Cause = "bad_payload"
)

// Reason says why a job was released, retried or given up.
type Reason string

// The reasons. A retry that follows a failure has none.
const (
	ReasonShutdown    Reason = "shutdown"    // released: its worker stopped
	ReasonSnooze      Reason = "snooze"      // released: its handler asked to run later
	ReasonUndelivered Reason = "undelivered" // released: its worker never began it
	ReasonManual      Reason = "manual"      // retried: a person or a program asked
	ReasonAnnounced   Reason = "announced"   // retried: a worker for its task appeared
	ReasonExhausted   Reason = "exhausted"   // dead: no attempts were left
	ReasonPermanent   Reason = "permanent"   // dead: its handler ruled out a retry
	ReasonParent      Reason = "parent"      // cancelled: so was a job that it waited for
	ReasonSalvage     Reason = "salvage"     // any: a salvage wrote it in place of what was lost
	ReasonCrash       Reason = "crash"       // retried: its last attempt was lost along with others, so it gets one alone
	ReasonRestore     Reason = "restore"     // ids_skipped: the file is a backup, whose queue may have gone on
	ReasonDamage      Reason = "damage"      // ids_skipped: the last commit before a crash was damaged
)

// NoteKind says what a noted event holds.
type NoteKind string

// The kinds of notes.
const (
	NoteStack    NoteKind = "stack"    // Text is where a handler is that ignored its context
	NoteLog      NoteKind = "log"      // Text is a log line
	NoteProgress NoteKind = "progress" // Done of Total
	NoteStep     NoteKind = "step"     // the step named Text has finished, with Value
	// NoteDuplicate says that an enqueue met the job's unique key, and left it the key Idempotent.
	NoteDuplicate NoteKind = "duplicate"
	// NoteSucceeded says that the handler succeeded, with Result, after its attempt was cancelled.
	NoteSucceeded NoteKind = "succeeded"
	// NoteFailed says that the handler failed, with Cause and Error, after its attempt was cancelled.
	NoteFailed NoteKind = "failed"
)

// Backoff is the wait before a retry: Base, doubled after each further failure,
// and never more than Limit.
type Backoff struct {
	Base  Seconds `json:"base_seconds"`
	Limit Seconds `json:"limit_seconds"`
}

// A Limit holds back jobs. A field that is 0 does not.
type Limit struct {
	Concurrency int     `json:"concurrency,omitzero"`
	Rate        int     `json:"rate,omitzero"` // the most starts in any span of Per
	Per         Seconds `json:"per_seconds,omitzero"`
}

// An Event is one fact about a job or, if Job is 0, about the queue. The fields
// from Task on are set only for the kinds named beside them. A schedule_set event
// also has the fields of the enqueued events that its ticks yield.
type Event struct {
	Seq  int64     `json:"seq"` // its place in the log, from 1; time never decides order
	Time time.Time `json:"time"`
	Kind Kind      `json:"kind"`
	Job  int64     `json:"job"`
	Prev int64     `json:"prev,omitzero"` // Seq of the job's previous event, or of the previous setting
	// Continued is set if the next event belongs to the same command.
	Continued bool `json:"continued,omitzero"`
	// Request is the id under which a client may send the command again.
	Request string `json:"request,omitzero"`

	Task        string            `json:"task,omitzero"`            // enqueued, announced, schema_set
	Queue       string            `json:"queue,omitzero"`           // enqueued, paused, resumed, limit_set
	Payload     json.RawMessage   `json:"payload,omitzero"`         // enqueued
	Priority    int               `json:"priority,omitzero"`        // enqueued
	Backoff     Backoff           `json:"backoff,omitzero"`         // enqueued
	Timeout     Seconds           `json:"timeout_seconds,omitzero"` // enqueued
	MaxAttempts int               `json:"max_attempts,omitzero"`    // enqueued, a manual retried
	RunAt       time.Time         `json:"run_at,omitzero"`          // enqueued, retried, released
	Key         string            `json:"key,omitzero"`             // enqueued
	Unique      string            `json:"unique,omitzero"`          // enqueued
	Idempotent  string            `json:"idempotent,omitzero"`      // enqueued
	Headers     map[string]string `json:"headers,omitempty"`        // enqueued
	After       []int64           `json:"after,omitempty"`          // enqueued: its parents
	Waiting     bool              `json:"waiting,omitzero"`         // enqueued, retried: some parent has yet to succeed
	// Seed is a random number that the writer drew when it started. It is part of the job's UID.
	Seed int64 `json:"seed,omitzero"` // enqueued
	// Duplicates is for answering a Request again: each entry of its batch that
	// repeated a job, followed by that job's id.
	Duplicates []int64 `json:"duplicates,omitempty"`

	Attempt  int             `json:"attempt,omitzero"`   // claimed, succeeded, failed, released, noted
	Worker   string          `json:"worker,omitzero"`    // claimed, announced
	WorkerID string          `json:"worker_id,omitzero"` // claimed; unlike a name, never reused
	Version  string          `json:"version,omitzero"`   // claimed: the worker's build
	Result   json.RawMessage `json:"result,omitzero"`    // succeeded
	Cause    Cause           `json:"cause,omitzero"`     // failed
	Error    string          `json:"error,omitzero"`     // failed
	Reason   Reason          `json:"reason,omitzero"`    // released, retried, dead, cancelled, pruned

	Note   NoteKind        `json:"note,omitzero"`   // noted
	Number int             `json:"number,omitzero"` // noted: counts the attempt's notes from 1
	Text   string          `json:"text,omitzero"`   // noted
	Value  json.RawMessage `json:"value,omitzero"`  // noted
	Done   int64           `json:"done,omitzero"`   // noted
	Total  int64           `json:"total,omitzero"`  // noted

	Pruned  IDSet `json:"pruned,omitempty"`  // pruned: the jobs deleted
	NextJob int64 `json:"next_job,omitzero"` // pruned, ids_skipped: the lowest id not yet given out
	Horizon int64 `json:"horizon,omitzero"`  // pruned: from this Seq on, no event is missing
	// Unsuccessful, on pruned, holds those of the deleted jobs that had not succeeded.
	Unsuccessful Unsuccessful `json:"unsuccessful,omitzero"`
	// Totals, on pruned, holds the counters that the deleted jobs had added to.
	Totals *Totals `json:"totals,omitzero"`
	// NextRuns, on pruned, says where the schedules stand whose jobs it deletes.
	NextRuns  map[string]time.Time `json:"next_runs,omitempty"`
	OlderThan Seconds              `json:"older_than_seconds,omitzero"` // retention_set
	Dead      bool                 `json:"dead,omitzero"`               // retention_set
	// Subject is another job: the one settled, the parent that was cancelled, or
	// the one whose unique key made a schedule skip a tick. On ids_skipped, and the
	// pruned event of a salvage, it is the first of the ids, up to NextJob, that were passed over.
	Subject int64 `json:"subject,omitzero"`

	Limit    Limit           `json:"limit,omitzero"`    // limit_set
	PerKey   bool            `json:"per_key,omitzero"`  // limit_set
	Schema   json.RawMessage `json:"schema,omitzero"`   // schema_set; none removes it
	Schedule string          `json:"schedule,omitzero"` // the schedule_ kinds, and enqueued by a tick
	NextRun  time.Time       `json:"next_run,omitzero"` // of that schedule
	Cron     string          `json:"cron,omitzero"`     // schedule_set
	Zone     string          `json:"zone,omitzero"`     // schedule_set
}

// Unsuccessful tells the dead and the cancelled among some finished jobs.
type Unsuccessful struct {
	Dead      IDSet `json:"dead,omitempty"`
	Cancelled IDSet `json:"cancelled,omitempty"`
}

// UID is the [JobUID] of the job that an enqueued event creates.
func (e *Event) UID() string { return JobUID(e.Job, e.Time, e.Seed) }

// JobUID returns a UUID that no other job has, in any queue or copy. Its first half
// mixes the job's seed with its time, and its second half is the job's id.
func JobUID(id int64, created time.Time, seed int64) string {
	const version8, variant = 0x8000, 1 << 63
	mixed := uint64(seed ^ created.UnixMicro())
	var uid uuid.UUID
	binary.BigEndian.PutUint64(uid[:8], mixed>>12<<16|version8|mixed&0xfff)
	binary.BigEndian.PutUint64(uid[8:], variant|uint64(id))
	return uid.String()
}
