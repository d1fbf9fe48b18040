package props_test

import (
	"fmt"
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// An audit holds the log to the safety rules without asking the model, so that a
// mistake which the model shared with the queue would still show.
type audit map[int64]account

type account struct {
	state             queue.State
	runAt             time.Time
	attempts, allowed int
	parents           []int64
}

const unborn queue.State = ""

var transitions = map[queue.Kind]struct {
	from []queue.State
	to   queue.State
}{
	queue.EventEnqueued:  {[]queue.State{unborn}, queue.Queued},
	queue.EventClaimed:   {[]queue.State{queue.Queued, queue.Retrying}, queue.Running},
	queue.EventSucceeded: {[]queue.State{queue.Running}, queue.Succeeded},
	queue.EventFailed:    {[]queue.State{queue.Running}, queue.Failed},
	queue.EventRetried:   {[]queue.State{queue.Failed, queue.Retrying, queue.Dead, queue.Cancelled}, queue.Retrying},
	queue.EventDead:      {[]queue.State{queue.Failed}, queue.Dead},
	queue.EventReleased:  {[]queue.State{queue.Running}, queue.Queued},
	queue.EventCancelled: {[]queue.State{queue.Queued, queue.Retrying, queue.Running, queue.Waiting}, queue.Cancelled},
	queue.EventUnblocked: {[]queue.State{queue.Waiting}, queue.Queued},
}

func (a audit) admit(e queue.Event) error {
	if e.Job == 0 || e.Kind == queue.EventNoted {
		return nil
	}
	job, transition := a[e.Job], transitions[e.Kind]
	switch {
	case !slices.Contains(transition.from, job.state):
		return fmt.Errorf("illegal transition: %s while %s", e.Kind, job.state)
	case (job.state == queue.Dead || job.state == queue.Cancelled) && e.Reason != queue.ReasonManual &&
		(job.state != queue.Dead || e.Reason != queue.ReasonAnnounced):
		return fmt.Errorf("%s while %s, though nobody asked", e.Kind, job.state)
	case e.Kind == queue.EventFailed && !e.Continued:
		return fmt.Errorf("a command ended with the job %s", transition.to)
	case e.Kind == queue.EventClaimed && e.Time.Before(job.runAt):
		return fmt.Errorf("claimed %s early", job.runAt.Sub(e.Time))
	case e.Kind == queue.EventClaimed && job.attempts >= job.allowed:
		return fmt.Errorf("claimed after all of its %d attempts", job.allowed)
	case e.Kind == queue.EventClaimed && slices.ContainsFunc(job.parents, func(id int64) bool { return a[id].state != queue.Succeeded }):
		return fmt.Errorf("claimed before all of its parents %v had succeeded", job.parents)
	case e.Reason == queue.ReasonParent && (!slices.Contains(job.parents, e.Subject) || a[e.Subject].state != queue.Cancelled):
		return fmt.Errorf("cancelled along with job %d, which is no cancelled parent", e.Subject)
	}

	job.state = transition.to
	if e.Waiting {
		job.state = queue.Waiting
	}
	switch e.Kind {
	case queue.EventEnqueued:
		job.parents = e.After
	case queue.EventClaimed:
		job.attempts++
	case queue.EventReleased:
		job.attempts--
	}
	if !e.RunAt.IsZero() {
		job.runAt = e.RunAt
	}
	if !e.Time.Before(job.runAt) { // It stays due, even if the clock is set back.
		job.runAt = time.Time{}
	}
	if e.MaxAttempts > 0 {
		job.allowed = e.MaxAttempts
	}
	a[e.Job] = job
	return nil
}
