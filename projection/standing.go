package projection

import (
	"time"
)

// Due reports whether a job is waiting to be claimed, and its time has come.
func (l *Live) Due(id int64) bool {
	job, found := l.jobs.Get(id)
	return found && job.place == due
}

// Suspect reports whether a job has been lost twice.
func (l *Live) Suspect(id int64) bool {
	job, found := l.jobs.Get(id)
	return found && job.suspect()
}

// TaskSeen is when a worker last announced or claimed a task, or zero if none ever announced it.
func (l *Live) TaskSeen(task string) time.Time {
	if seen := l.announced[task]; seen != nil {
		return timeOf(*seen)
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
