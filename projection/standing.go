package projection

import (
	"time"
)

// Due reports whether a job is waiting to be claimed, and its time has come.
func (l *Live) Due(id int64) bool {
	job, found := l.jobs.Get(id)
	return found && job.place == due
}

// Suspicion says whether a job may be what kills its workers.
func (l *Live) Suspicion(id int64) Suspicion {
	job, found := l.jobs.Get(id)
	if !found {
		return Trusted
	}
	return job.suspicion()
}

// DueSince is when a job that is due could first have run.
func (l *Live) DueSince(id int64) time.Time {
	job, _ := l.jobs.Get(id)
	return timeOf(max(job.dueSince(), job.queue.resumedAt))
}

// TaskSeen is when a worker last announced or claimed a task, or zero if none ever announced it.
func (l *Live) TaskSeen(task string) time.Time {
	if a := l.announced[task]; a != nil {
		return timeOf(a.Seen)
	}
	return time.Time{}
}

// Ahead counts the claimable jobs that come before a job in claim order, among
// the queues and tasks that compete with it.
func (l *Live) Ahead(id int64, competes func(queue, task string) bool) (n int) {
	job, found := l.jobs.Get(id)
	for key, lane := range l.index.lanes {
		if found && (!key.queue.paused && key.queue.wakeAt == 0 || key.queue == job.queue) && competes(key.queue.name, key.task) {
			n += lane.jobs.before(job)
		}
	}
	return n
}
