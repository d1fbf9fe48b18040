package dashboard

import (
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

const eventsPerPage = 200

// A timeline is one page of a job's history, oldest first.
type timeline struct {
	Entries []entry
	Spans   []span
	Omitted int   // earlier events
	Until   int64 // the last of those
}

// An entry is an attempt, or an event between attempts.
type entry struct {
	queue.Change
	Attempt *attempt
}

type attempt struct {
	Number      int
	Worker      string
	Started     time.Time
	Waited, Ran time.Duration
	Notes       []queue.Event // log lines, steps and stacks
	Progress    *queue.Event  // the latest
	End         *queue.Event  // nil if it had not ended
}

// newTimeline shows the last page of a history up to the event numbered until, or to its end if that is 0.
func newTimeline(history []queue.Change, until int64, now time.Time) timeline {
	if i := slices.IndexFunc(history, func(c queue.Change) bool { return c.Seq > until }); until > 0 && i > 0 {
		history, now = history[:i], history[i].Time
	}
	t := timeline{Omitted: max(len(history)-eventsPerPage, 0)}
	if t.Omitted > 0 {
		t.Until = history[t.Omitted-1].Seq
	}
	history = history[t.Omitted:]
	t.Spans = spansOf(history, now)

	var current *attempt
	for _, change := range history {
		ends := slices.Contains([]queue.Kind{queue.EventSucceeded, queue.EventFailed, queue.EventReleased}, change.Kind)
		belongs := ends || change.Kind == queue.EventNoted && change.Note != queue.NoteDuplicate
		if change.Kind == queue.EventClaimed || belongs && current == nil { // A page can begin within an attempt.
			job := change.Job
			current = &attempt{
				Number: change.Attempt, Worker: job.Worker, Started: job.StartedAt,
				Waited: job.StartedAt.Sub(job.RunAt), Ran: now.Sub(job.StartedAt),
			}
			t.Entries = append(t.Entries, entry{change, current})
		} else if !belongs {
			t.Entries = append(t.Entries, entry{Change: change})
		}
		if belongs || change.Kind == queue.EventCancelled && current != nil && current.End == nil {
			current.add(&change.Event)
		}
	}
	return t
}

func (a *attempt) add(event *queue.Event) {
	switch {
	case event.Kind != queue.EventNoted:
		a.End, a.Ran = event, event.Time.Sub(a.Started)
	case event.Note == queue.NoteProgress:
		a.Progress = event
	default:
		a.Notes = append(a.Notes, *event)
	}
}

// Outcome is how the attempt ended, or "running".
func (a *attempt) Outcome() string {
	if a.End == nil {
		return string(queue.Running)
	}
	return string(a.End.Kind)
}

// Offset is how far into the attempt t is.
func (a *attempt) Offset(t time.Time) time.Duration { return t.Sub(a.Started) }
