package queue

import (
	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

type (
	// A Job is a snapshot of a job.
	Job = projection.Job
	// State is where a job stands.
	State = projection.State
	// A Filter selects jobs. The zero Filter selects all.
	Filter = projection.Filter
	// Stats counts the jobs of the whole queue, and of each named queue.
	Stats = projection.Stats
	// Counts describes the jobs of one named queue, or of all.
	Counts = projection.Counts
	// An Event is one fact about a job or, if its Job is 0, about the queue.
	Event = eventlog.Event
	// A Change is an event, with its job as that event left it.
	Change = projection.Change
	// Kind says what an event records.
	Kind = eventlog.Kind
	// Cause says how an attempt failed.
	Cause = eventlog.Cause
	// Reason says why a job was released, retried or given up.
	Reason = eventlog.Reason
	// NoteKind says what a noted event holds.
	NoteKind = eventlog.NoteKind
	// Seconds is a duration that JSON holds as a number of seconds.
	Seconds = eventlog.Seconds
	// An IDSet holds job ids as ranges.
	IDSet = eventlog.IDSet
	// Info tells one queue from another.
	Info = backend.Identity
	// A WorkerStatus says who a worker is and what it is running.
	WorkerStatus = backend.WorkerStatus
	// A RunningJob is an attempt in a worker's hands.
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
	EventEnqueued        = eventlog.Enqueued
	EventUnblocked       = eventlog.Unblocked // its last parent succeeded
	EventClaimed         = eventlog.Claimed
	EventSucceeded       = eventlog.Succeeded
	EventFailed          = eventlog.Failed
	EventRetried         = eventlog.Retried
	EventDead            = eventlog.Dead
	EventReleased        = eventlog.Released // the attempt was given back
	EventCancelled       = eventlog.Cancelled
	EventNoted           = eventlog.Noted     // a running attempt added to the history
	EventAnnounced       = eventlog.Announced // the first worker for a task appeared
	EventPruned          = eventlog.Pruned    // old jobs were deleted
	EventSettled         = eventlog.Settled   // the handler of a cancelled job has ended
	EventRetentionSet    = eventlog.RetentionSet
	EventPaused          = eventlog.Paused
	EventResumed         = eventlog.Resumed
	EventLimitSet        = eventlog.LimitSet
	EventScheduleSet     = eventlog.ScheduleSet
	EventScheduleRemoved = eventlog.ScheduleRemoved
	EventScheduleSkipped = eventlog.ScheduleSkipped // a tick found its unique key taken
	EventSchemaSet       = eventlog.SchemaSet
)

// The causes of a failed attempt.
const (
	CauseError       = eventlog.CauseError       // its handler returned an error
	CausePanic       = eventlog.CausePanic       // its handler panicked
	CauseTimeout     = eventlog.CauseTimeout     // it ran past its [Timeout]
	CauseLost        = eventlog.CauseLost        // its worker died
	CauseUnknownTask = eventlog.CauseUnknownTask // no worker has ever handled its task
	CauseBadPayload  = eventlog.CauseBadPayload  // its handler's type cannot hold its payload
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
	ReasonSalvage     = eventlog.ReasonSalvage     // any: [Salvage] wrote it in place of what was lost
)

// The kinds of notes.
const (
	NoteStack    = eventlog.NoteStack    // Text is where a handler is that ignored its context
	NoteLog      = eventlog.NoteLog      // Text is a log line
	NoteProgress = eventlog.NoteProgress // Done of Total
	NoteStep     = eventlog.NoteStep     // the step named Text has finished, with Value
)

// Past one of these limits a request is refused whole, with [ErrInvalid].
const (
	MaxValueBytes = projection.MaxValueBytes // of a payload or a result, as JSON
	MaxValueDepth = projection.MaxValueDepth // of a payload or a result
	MaxNameBytes  = projection.MaxNameBytes  // of the name of a task, a queue or a worker
	MaxParents    = projection.MaxParents    // of one job
	MaxBatchJobs  = projection.MaxBatchJobs  // in one EnqueueMany
	MaxBatchBytes = projection.MaxBatchBytes // of all payloads in one EnqueueMany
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
