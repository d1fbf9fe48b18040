package eventlog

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
