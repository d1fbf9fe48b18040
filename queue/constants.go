package queue

import (
	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/rules"
	"github.com/rewindq/rewindq/projection"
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
	MaxValueBytes = limits.MaxValueBytes // 512 KiB, of a payload or a result, as JSON
	MaxValueDepth = limits.MaxValueDepth // 200, of a payload or a result
	MaxNameBytes  = limits.MaxNameBytes  // 255, of the name of a task, a queue or a worker
	MaxParents    = limits.MaxParents    // 100,000, of one job
	MaxBatchJobs  = limits.MaxBatchJobs  // 1,000,000, in one EnqueueMany
	MaxBatchBytes = limits.MaxBatchBytes // 256 MiB, of all payloads in one EnqueueMany
)

// The settings of a job that names none.
const (
	DefaultQueue        = rules.DefaultQueue
	DefaultMaxAttempts  = rules.DefaultMaxAttempts
	DefaultBackoffBase  = rules.DefaultBackoffBase
	DefaultBackoffLimit = rules.DefaultBackoffLimit
)

// States lists every state.
func States() []State { return projection.States() }

// Kinds lists every kind of event.
func Kinds() []Kind { return eventlog.Kinds() }
