package main

import (
	"cmp"
	"fmt"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/words"
	"github.com/rewindq/rewindq/queue"
)

// eventDetail describes an event without knowing its job's others.
func eventDetail(e queue.Event) string {
	switch e.Kind {
	case queue.EventEnqueued:
		return joinClauses(e.Task+" in "+e.Queue, labelled("by schedule", e.Schedule), labelled("key", e.Key),
			labelled("after", jobList(e.After)), dueOf(e), string(e.Payload))
	case queue.EventUnblocked:
		return unblockedWords
	case queue.EventClaimed:
		return fmt.Sprintf("attempt %d on %s", e.Attempt, e.Worker)
	case queue.EventSucceeded:
		return joinClauses(fmt.Sprintf("attempt %d", e.Attempt), string(e.Result))
	case queue.EventFailed:
		return fmt.Sprintf("attempt %d; %s: %s", e.Attempt, e.Cause, display.FirstLine(e.Error))
	case queue.EventNoted:
		return fmt.Sprintf("%s: %s", e.Note, display.FirstLine(noteOf(e)))
	}
	return joinClauses(queueEventDetail(e), reasonOf(e), waitOf(e), dueOf(e))
}

// queueEventDetail describes an event that belongs to no job.
func queueEventDetail(e queue.Event) string {
	switch e.Kind {
	case queue.EventAnnounced:
		return e.Task + " by " + e.Worker
	case queue.EventSettled:
		return fmt.Sprintf("the handler of cancelled job %d has ended", e.Subject)
	case queue.EventPruned:
		return fmt.Sprintf("%s deleted; the log is complete from event %d", words.Count(e.Pruned.Len(), "job"), e.Horizon)
	case queue.EventIDsSkipped:
		return fmt.Sprintf("the next job id is %d", e.NextJob)
	case queue.EventRetentionSet:
		return retentionOf(e.OlderThan, e.Dead)
	case queue.EventPaused, queue.EventResumed:
		return "queue " + e.Queue
	case queue.EventLimitSet:
		none := "no limit"
		if e.PerKey {
			none = "no limit per key"
		}
		return joinClauses("queue "+e.Queue, cmp.Or(limitOf(e.Limit, e.PerKey), none))
	case queue.EventScheduleSet:
		return fmt.Sprintf("%s; %s at %s (%s); next at %s", e.Schedule, e.Task, e.Cron, e.Zone, words.Time(e.NextRun))
	case queue.EventScheduleRemoved:
		return e.Schedule
	case queue.EventScheduleSkipped:
		return fmt.Sprintf("%s; job %d is unfinished; next at %s", e.Schedule, e.Subject, words.Time(e.NextRun))
	case queue.EventSchemaSet:
		return joinClauses(e.Task, cmp.Or(string(e.Schema), "removed"))
	}
	return ""
}
