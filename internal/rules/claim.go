package rules

import (
	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// Announce records that a worker handles a task, unless one has before. See [Rules.Revive] for what follows.
func (r *Rules) Announce(task, worker string) []eventlog.Event {
	if r.State.Summary().Announced[task] != nil {
		return nil
	}
	return r.of(0, eventlog.Event{Kind: eventlog.Announced, Spec: eventlog.Spec{Task: task}, Worker: worker})
}

// Revive takes a dead or retrying job whose task has just been announced. If it failed for want
// of a handler, it becomes due with its whole budget.
func (r *Rules) Revive(id int64) ([]eventlog.Event, error) {
	job, err := r.State.Job(id)
	if err != nil || !job.NoHandler || r.otherUniqueHolder(job) != 0 {
		return nil, err
	}
	return r.of(id, r.revived(job)), nil
}

func (r *Rules) revived(job *index.Row) eventlog.Event {
	return retried(eventlog.ReasonAnnounced, r.samePlace(job), job.Attempts, job.Budget())
}

// Claim gives a worker the job that the index has picked for it.
func (r *Rules) Claim(job *index.Row, w *projection.WorkerInfo) []eventlog.Event {
	return r.of(job.ID, eventlog.Event{Kind: eventlog.Claimed, Attempt: int(job.Attempts) + 1, Worker: w.Name, WorkerID: w.ID, Version: w.Version})
}
