package queue

import (
	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// These types are defined in packages projection and eventlog, where their fields are
// documented: see `go doc projection.Job`, or follow a link.
//
//nolint:revive // The comment beside each says what it is.
type (
	Job            = projection.Job            // a snapshot of a job
	Spec           = eventlog.Spec             // what a job is asked to be
	State          = projection.State          // where a job stands
	Filter         = projection.Filter         // selects jobs
	Stats          = projection.Stats          // the counts of the whole queue
	Counts         = projection.Counts         // how many jobs are in each state
	Point          = projection.Point          // a moment in the queue's history
	Change         = projection.Change         // an event, with the job as it left it
	Event          = eventlog.Event            // one fact about a job or the queue
	Kind           = eventlog.Kind             // what an event records
	Cause          = eventlog.Cause            // how an attempt failed
	Reason         = eventlog.Reason           // why a job was released, retried or given up
	NoteKind       = eventlog.NoteKind         // what a noted event holds
	Seconds        = eventlog.Seconds          // a duration that JSON holds as seconds
	IDSet          = eventlog.IDSet            // rising numbers, as ranges
	Settings       = projection.Settings       // all that is stored besides jobs
	QueueSettings  = projection.QueueSettings  // a named queue's pause and limits
	StoredLimit    = eventlog.Limit            // a limit, as settings and events hold it
	ScheduleStatus = projection.ScheduleStatus // a schedule that is set
	Explanation    = projection.Explanation    // why a job is in its state
	Finding        = projection.Finding        // one such reason
	ErrorGroup     = projection.ErrorGroup     // failed attempts with like errors
	Activity       = projection.Activity       // what happened in a span of time
	Measurements   = projection.Measurements   // times and counters
	Histogram      = projection.Histogram      // durations by size
	TaskTotals     = eventlog.TaskTotals       // how often a task's jobs have finished
	WorkerStatus   = projection.WorkerStatus   // a connected worker
	RunningJob     = projection.RunningJob     // an attempt that a worker runs
	Info           = projection.Info           // tells one queue from another
	BulkResult     = projection.BulkResult     // what a change of many jobs came to
	Losses         = projection.Losses         // what a salvage could not save
	EntryError     = projection.EntryError     // the entry that got a batch refused; use errors.As
)
