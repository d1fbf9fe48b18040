package projection

import (
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// Holds is all that keeps an unfinished job from starting, besides its own time and the workers.
type Holds struct {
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

// Holds says what keeps an unfinished job from starting.
func (l *Live) Holds(id int64) (h Holds) {
	job, found := l.jobs.Get(id)
	if !found {
		return h
	}
	q, name := job.queue, job.tied().key
	h = Holds{Paused: q.paused, QueueLimit: q.limit, QueueFull: q.full(), KeyLimit: q.perKey}
	if at := l.rates.freeAt(windowKey{queue: q.name}, q.limit, l.now); at != 0 {
		h.QueueRateEnd = timeOf(at)
	}
	k := l.keys[name]
	if k == nil || !inKeyLine(job) {
		return h
	}
	h.KeyAhead = k.line.before(job)
	if h.KeyAhead > 0 {
		h.KeyFirst = k.line.first().ID
	}
	if at := l.rates.freeAt(windowKey{q.name, name}, q.perKey, l.now); at != 0 {
		h.KeyRateEnd = timeOf(at)
	}
	if k.claims >= keyRoom(job) {
		for _, claim := range l.Claims() {
			if claim.Key == name && claim.Job != id {
				h.KeyRunning = append(h.KeyRunning, claim.Job)
			}
		}
	}
	return h
}
