package index

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// Standing is all that the index knows of why an unfinished job has not started.
type Standing struct {
	Due       bool
	DueSince  time.Time // when it could first have run
	Suspicion Suspicion

	Paused bool

	QueueLimit   eventlog.Limit
	QueueFull    bool
	QueueRateEnd time.Time // zero unless the queue's rate is used up

	KeyLimit   eventlog.Limit
	KeyFirst   int64   // the key's next job, if that is another
	KeyAhead   int     // the key's jobs that are to start first
	KeyRunning []int64 // if they use up the key's concurrency
	KeyRateEnd time.Time
}

// Standing returns that of an unfinished job.
func (x *Index) Standing(id int64) (h Standing) {
	job, found := x.Jobs.Get(id)
	if !found {
		return h
	}
	q, name := job.queue, job.Key()
	h = Standing{
		Due: job.place == due, DueSince: TimeOf(job.WaitingSince()), Suspicion: job.Suspicion(),
		Paused: q.Paused, QueueLimit: q.Limit, QueueFull: q.full(), KeyLimit: q.PerKey,
	}
	if at := x.Rates.freeAt(windowKey{queue: q.name}, q.Limit, x.Now); at != 0 {
		h.QueueRateEnd = TimeOf(at)
	}
	k := x.keys[name]
	if k == nil || !inKeyLine(job) {
		return h
	}
	h.KeyAhead = k.line.before(job)
	if h.KeyAhead > 0 {
		h.KeyFirst = k.line.first().ID
	}
	if at := x.Rates.freeAt(windowKey{q.name, name}, q.PerKey, x.Now); at != 0 {
		h.KeyRateEnd = TimeOf(at)
	}
	if k.claims >= keyRoom(job) {
		for _, claim := range x.Claims() {
			if claim.Key == name && claim.Job != id {
				h.KeyRunning = append(h.KeyRunning, claim.Job)
			}
		}
	}
	return h
}

// WaitingSince is [Row.DueSince], or the end of its queue's last pause if that is later.
func (job *Job) WaitingSince() int64 { return max(job.DueSince(), job.queue.ResumedAt) }

// Ahead counts the claimable jobs that come before a job in claim order, among
// the queues and tasks that compete with it.
func (x *Index) Ahead(id int64, competes func(queue, task string) bool) (n int) {
	job, found := x.Jobs.Get(id)
	for key, lane := range x.lanes {
		if found && (!key.queue.Paused && key.queue.wakeAt == 0 || key.queue == job.queue) && competes(key.queue.name, key.task) {
			n += lane.jobs.before(job)
		}
	}
	return n
}
