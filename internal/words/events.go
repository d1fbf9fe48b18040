package words

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/rewindq/rewindq/eventlog"
)

// Event describes an event without knowing its job's others.
func Event(e eventlog.Event) string {
	switch e.Kind {
	case eventlog.Enqueued:
		return Clauses(e.Task+" in "+e.Queue, labelled("by schedule", e.Schedule), labelled("key", e.Key),
			labelled("after", Jobs(e.After)), dueIn(e), string(e.Payload))
	case eventlog.Claimed:
		return fmt.Sprintf("attempt %d on %s", e.Attempt, e.Worker)
	case eventlog.Succeeded:
		return Clauses(fmt.Sprintf("attempt %d", e.Attempt), string(e.Result))
	case eventlog.Failed:
		return fmt.Sprintf("attempt %d; %s: %s", e.Attempt, e.Cause, FirstLine(e.Error))
	case eventlog.Noted:
		return fmt.Sprintf("%s: %s", e.Note, FirstLine(Note(e)))
	}
	return Clauses(queueEvent(e), Reason(e), Due(e))
}

// queueEvent describes an event that belongs to no job.
func queueEvent(e eventlog.Event) string {
	switch e.Kind {
	case eventlog.Announced:
		return e.Task + " by " + e.Worker
	case eventlog.Settled:
		return fmt.Sprintf("the handler of cancelled job %d has ended", e.Subject)
	case eventlog.Pruned:
		if e.Folded != 0 {
			return fmt.Sprintf("old events of the queue itself deleted; the log is complete from event %d", e.Horizon)
		}
		return fmt.Sprintf("%s deleted; the log is complete from event %d", Count(e.Pruned.Len(), "job"), e.Horizon)
	case eventlog.IDsSkipped:
		return fmt.Sprintf("the next job id is %d", e.NextJob)
	case eventlog.RetentionSet:
		return Retention(e.OlderThan, e.Dead)
	case eventlog.Paused, eventlog.Resumed:
		return "queue " + e.Queue
	case eventlog.LimitSet:
		none := "no limit"
		if e.PerKey {
			none = "no limit per key"
		}
		return Clauses("queue "+e.Queue, cmp.Or(Limit(e.Limit, e.PerKey), none))
	case eventlog.ScheduleSet:
		return fmt.Sprintf("%s; %s at %s (%s); next at %s", e.Schedule, e.Task, e.Cron, e.Zone, Time(e.NextRun))
	case eventlog.ScheduleRemoved:
		return e.Schedule
	case eventlog.ScheduleSkipped:
		return fmt.Sprintf("%s; job %d is unfinished; next at %s", e.Schedule, e.Subject, Time(e.NextRun))
	case eventlog.SchemaSet:
		return Clauses(e.Task, cmp.Or(string(e.Schema), "removed"))
	}
	return ""
}

var reasonWords = map[eventlog.Reason]string{
	eventlog.ReasonShutdown:    "its worker shut down",
	eventlog.ReasonSnooze:      "snoozed by its handler",
	eventlog.ReasonUndelivered: "its worker never began it",
	eventlog.ReasonManual:      "on request",
	eventlog.ReasonAnnounced:   "a worker for its task appeared",
	eventlog.ReasonExhausted:   "no attempts left",
	eventlog.ReasonCrash:       "other jobs were lost too, so it gets one attempt alone",
	eventlog.ReasonRestore:     "this is a restored backup",
	eventlog.ReasonDamage:      "the last commit before a crash was damaged",
	eventlog.ReasonSalvage:     "written by a salvage",
	eventlog.ReasonPermanent:   "the error is permanent",
}

// Reason says why a job was unblocked, released, retried, cancelled or given up.
func Reason(e eventlog.Event) string {
	switch {
	case e.Kind == eventlog.Unblocked:
		return "its parents have succeeded"
	case e.Reason == eventlog.ReasonParent:
		return fmt.Sprintf("along with job %d, which it waited for", e.Subject)
	}
	return cmp.Or(reasonWords[e.Reason], string(e.Reason))
}

// Due says what an event left its job waiting for: its parents, a later time, or neither.
func Due(e eventlog.Event) string {
	if e.Waiting {
		return Clauses("waits for its parents", dueIn(e))
	}
	return dueIn(e)
}

func dueIn(e eventlog.Event) string {
	if !e.RunAt.After(e.Time) {
		return ""
	}
	return "due in " + Duration(e.RunAt.Sub(e.Time))
}

// StackHeading goes above the text of a stack note.
const StackHeading = "the handler was told to stop, and is still here:"

// Note is what a noted event says.
func Note(e eventlog.Event) string {
	switch e.Note {
	case eventlog.NoteStep:
		return e.Text + " → " + cmp.Or(string(e.Value), "null")
	case eventlog.NoteDuplicate:
		return "an enqueue met its unique key; idempotency key " + e.Idempotent
	case eventlog.NoteSucceeded:
		return Clauses("after the cancel", labelled("result", string(e.Result)))
	case eventlog.NoteFailed:
		return "after the cancel: " + e.Error
	case eventlog.NoteProgress:
		if e.Total <= 0 {
			return strconv.FormatInt(e.Done, 10)
		}
		return fmt.Sprintf("%d of %d (%d%%)", e.Done, e.Total, int64(100*float64(e.Done)/float64(e.Total)))
	}
	return e.Text
}
