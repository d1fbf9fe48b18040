package projection

import "github.com/rewindq/rewindq/eventlog"

// A Taker is a worker as the claim index sees it.
type Taker struct {
	ID, Name, Version string
	Tasks             map[string]bool
	Queues            map[string]bool // empty means all
}

// Serves reports whether the worker takes jobs from a queue.
func (t *Taker) Serves(queue string) bool { return len(t.Queues) == 0 || t.Queues[queue] }

// Announce records that a worker handles a task, the first time that any does,
// and wakes the jobs that failed for want of one.
func (d *Decider) Announce(task, worker string) {
	if d.announced[task] != nil {
		return
	}
	d.emit(nil, &eventlog.Event{Kind: eventlog.Announced, Task: task, Worker: worker})
	var stranded []*entry
	for job := range d.index.later.all() {
		if job.stranded && job.Task() == task {
			stranded = append(stranded, job)
		}
	}
	for _, job := range stranded {
		d.emit(job, &eventlog.Event{Kind: eventlog.Retried, Reason: eventlog.ReasonAnnounced, RunAt: d.Now})
	}
}

// takes gives a job of a task that no worker ever announced to anyone, so that a
// misspelt name fails at once and does not wait for ever.
func (l *Live) takes(t *Taker, queue, task string) bool {
	return t.Serves(queue) && (t.Tasks[task] || l.announced[task] == nil)
}

// Claim gives the taker the next job that it can run, or returns nil.
func (d *Decider) Claim(t *Taker, takesSuspects bool) *Claim {
	job := d.index.next(func(lane *lane) bool {
		return d.takes(t, lane.queue.name, lane.task) && (takesSuspects || !lane.suspect)
	})
	if job == nil {
		return nil
	}
	d.emit(job, &eventlog.Event{
		Kind: eventlog.Claimed, Attempt: int(job.attempts) + 1,
		Worker: t.Name, WorkerID: t.ID, Version: t.Version,
	})
	d.End()
	return d.ClaimOn(job.ID)
}
