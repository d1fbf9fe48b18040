package queue

import (
	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

type (
	// A Job is a snapshot of a job; [projection.Job] explains its fields. It was enqueued with
	// a Task, Queue, Payload, Priority, MaxAttempts, Key, Unique, Idempotent, After and
	// Headers, perhaps by a Schedule, and has an ID that is never reused, and a UID that no job of any queue shares. Its State, Attempts,
	// Worker, LastError and Result say how it has fared. CreatedAt, RunAt, StartedAt,
	// UpdatedAt and FinishedAt are UTC, and zero when unset. Duplicate is set if an enqueue
	// returned it in place of a new job.
	Job = projection.Job
	// State is where a job stands. Its Finished method is true for [Succeeded], [Dead] and
	// [Cancelled].
	State = projection.State
	// A Filter selects jobs, and the zero Filter selects all. Each field that is set narrows
	// it: State, Unfinished, Task, Queue, Key, Parent, IDs, Since (of the last change) and
	// Search (in the payload or the last error). A list starts at the id From, ends after
	// Limit jobs, and runs backwards if Newest is set. See [projection.Filter].
	Filter = projection.Filter
	// Stats holds the [Counts] of the whole queue, and in Queues those of each named queue, as
	// of the event numbered Seq. FileBytes is the file's size, and Horizon the event from
	// which pruning has left no gap. See [projection.Stats].
	Stats = projection.Stats
	// Counts says how many jobs are Queued, Waiting, Running, Retrying, Succeeded, Dead and
	// Cancelled, and its Total method adds them up; Failed is always 0. Due jobs could start
	// now, and the first has waited for OldestDue. [projection.Counts] explains Paused,
	// Retries and MeanRun.
	Counts = projection.Counts
	// An Event is one fact about a job or, if its Job is 0, about the queue. Each has a Seq,
	// which is its place in the log, a Time and a Kind. [eventlog.Event] lists the further
	// fields of each kind.
	Event = eventlog.Event
	// A Change is an [Event], with the Job as that event left it.
	Change = projection.Change
	// Kind says what an event records.
	Kind = eventlog.Kind
	// Cause says how an attempt failed.
	Cause = eventlog.Cause
	// Reason says why a job was released, retried or given up.
	Reason = eventlog.Reason
	// NoteKind says what a noted event holds.
	NoteKind = eventlog.NoteKind
	// Seconds is a duration that JSON holds as a number of seconds. Its Duration method
	// converts it.
	Seconds = eventlog.Seconds
	// An IDSet holds rising numbers as ranges. Read it with its methods All, Has and Len.
	IDSet = eventlog.IDSet
	// Info tells one queue from another by its ID, which backups share. Format is that of its
	// file, and Version that of rewindq in the process that answered.
	Info = backend.Identity
	// A WorkerStatus describes a connected worker: its Name, an ID that is new at each start,
	// its build's Version and its Process; the Tasks, Queues (none means all) and Concurrency
	// that it offers; and the jobs that it is Running. It is Draining if it leaves once nothing is due, and Silent if it has missed its
	// heartbeats since LastSeen.
	WorkerStatus = backend.WorkerStatus
	// A RunningJob is an attempt in a worker's hands: the job's ID and Task, the Attempt's
	// number and its StartedAt.
	RunningJob = backend.RunningJob
)

// The states of a job.
const (
	Queued    = projection.Queued    // to run when it is due
	Running   = projection.Running   // claimed by a worker
	Retrying  = projection.Retrying  // to run again when it is due
	Waiting   = projection.Waiting   // for other jobs to succeed
	Succeeded = projection.Succeeded // finished: its handler returned nil
	Dead      = projection.Dead      // finished: it failed for the last time
	Cancelled = projection.Cancelled // finished: someone cancelled it
	// Failed shows only in a history: the commit that fails a job also retries or
	// ends it. In a [Filter] it means retrying or dead.
	Failed = projection.Failed
)

// The kinds of events.
const (
	EventEnqueued        = eventlog.Enqueued        // a job was added
	EventUnblocked       = eventlog.Unblocked       // its last parent succeeded
	EventClaimed         = eventlog.Claimed         // an attempt began
	EventSucceeded       = eventlog.Succeeded       // its handler returned nil
	EventFailed          = eventlog.Failed          // an attempt failed; a retried or dead event follows
	EventRetried         = eventlog.Retried         // the job is to run again
	EventDead            = eventlog.Dead            // the job was given up
	EventReleased        = eventlog.Released        // the attempt was given back
	EventCancelled       = eventlog.Cancelled       // by someone, or with its parent
	EventNoted           = eventlog.Noted           // a running attempt added to the history
	EventAnnounced       = eventlog.Announced       // the first worker for a task appeared
	EventPruned          = eventlog.Pruned          // old jobs were deleted
	EventSettled         = eventlog.Settled         // the handler of a cancelled job has ended
	EventRetentionSet    = eventlog.RetentionSet    // by [Queue.SetRetention]
	EventPaused          = eventlog.Paused          // by [Queue.Pause]
	EventResumed         = eventlog.Resumed         // by [Queue.Resume]
	EventLimitSet        = eventlog.LimitSet        // by [Queue.SetLimit]
	EventScheduleSet     = eventlog.ScheduleSet     // by [Queue.SetSchedule]
	EventScheduleRemoved = eventlog.ScheduleRemoved // by [Queue.RemoveSchedule]
	EventScheduleSkipped = eventlog.ScheduleSkipped // a tick found its unique key taken
	EventIDsSkipped      = eventlog.IDsSkipped      // job ids that may have been given out were passed over
	EventSchemaSet       = eventlog.SchemaSet       // by [Queue.SetSchema]
)

// The causes of a failed attempt.
const (
	CauseError       = eventlog.CauseError       // its handler returned an error
	CausePanic       = eventlog.CausePanic       // its handler panicked
	CauseTimeout     = eventlog.CauseTimeout     // it ran past its [Timeout]
	CauseLost        = eventlog.CauseLost        // its worker died
	CauseUnknownTask = eventlog.CauseUnknownTask // no worker has ever handled its task
	CauseBadPayload  = eventlog.CauseBadPayload  // its payload is damaged, or its handler's type cannot hold it
)

// The reasons why a job was released, retried or given up.
const (
	ReasonShutdown    = eventlog.ReasonShutdown    // released: its worker stopped
	ReasonSnooze      = eventlog.ReasonSnooze      // released: its handler asked to run later
	ReasonUndelivered = eventlog.ReasonUndelivered // released: its worker never began it
	ReasonManual      = eventlog.ReasonManual      // retried: by [Queue.Retry]
	ReasonAnnounced   = eventlog.ReasonAnnounced   // retried: a worker for its task appeared
	ReasonExhausted   = eventlog.ReasonExhausted   // dead: no attempts were left
	ReasonPermanent   = eventlog.ReasonPermanent   // dead: its handler ruled out a retry
	ReasonParent      = eventlog.ReasonParent      // cancelled: so was its parent, the event's Subject
	ReasonCrash       = eventlog.ReasonCrash       // retried: its last attempt was lost along with others, so it gets one alone
	ReasonRestore     = eventlog.ReasonRestore     // ids skipped: the file is a restored backup
	ReasonDamage      = eventlog.ReasonDamage      // ids skipped: the last commit before a crash was damaged
	ReasonSalvage     = eventlog.ReasonSalvage     // any: [Salvage] wrote it in place of what was lost
)

// The kinds of notes.
const (
	NoteStack     = eventlog.NoteStack     // Text is where a handler is that ignored its context
	NoteLog       = eventlog.NoteLog       // Text is a log line
	NoteProgress  = eventlog.NoteProgress  // Done of Total
	NoteStep      = eventlog.NoteStep      // the step named Text has finished, with Value
	NoteDuplicate = eventlog.NoteDuplicate // an enqueue met the job's unique key, and left it the key Idempotent
	NoteSucceeded = eventlog.NoteSucceeded // its handler succeeded, with Result, after a cancel
	NoteFailed    = eventlog.NoteFailed    // its handler failed, with Cause and Error, after a cancel
)

// Past one of these limits a request is refused whole, with [ErrInvalid].
const (
	MaxValueBytes = projection.MaxValueBytes // 512 KiB, of a payload or a result, as JSON
	MaxValueDepth = projection.MaxValueDepth // 200, of a payload or a result
	MaxNameBytes  = projection.MaxNameBytes  // 255, of the name of a task, a queue or a worker
	MaxParents    = projection.MaxParents    // 100,000, of one job
	MaxBatchJobs  = projection.MaxBatchJobs  // 1,000,000, in one EnqueueMany
	MaxBatchBytes = projection.MaxBatchBytes // 256 MiB, of all payloads in one EnqueueMany
)

// The settings of a job that names none.
const (
	DefaultQueue        = projection.DefaultQueue
	DefaultMaxAttempts  = projection.DefaultMaxAttempts
	DefaultBackoffBase  = projection.DefaultBackoffBase
	DefaultBackoffLimit = projection.DefaultBackoffLimit
)

// States lists every state.
func States() []State { return projection.States() }

// Kinds lists every kind of event.
func Kinds() []Kind { return eventlog.Kinds() }
