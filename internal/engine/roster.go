package engine

import (
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/projection"
)

// The roster holds the workers that are connected or still hold claims. It is
// not stored: after a restart, each introduces itself again.
type roster struct {
	members map[string]*member
	asking  []*member // those with an open exchange, longest waiting first
	hungry  []*member // scratch space of dispatch

	taskLeft map[string]time.Time // when a worker for each task last left

	// left remembers departed workers for one to two leases, so that an
	// exchange which their last one overtook is given no job.
	left, leftBefore map[string]bool
	leftSince        time.Time
}

type member struct {
	backend.WorkerInfo
	taker      projection.Taker
	turn       int64
	exchange   *command  // the open one, if any
	seen       time.Time // when its last exchange was answered
	lockless   bool      // the patrol found no lock to ask
	unreadable bool      // the patrol could not look at its lock
	leased     time.Time // when its lease began
}

// silentAfter is far longer than a healthy worker is between exchanges.
const silentAfter = 2 * time.Second

// silence is how long the worker has been out of touch.
func (m *member) silence() time.Duration {
	if m.exchange != nil {
		return 0
	}
	return time.Since(m.seen)
}

func newRoster() roster {
	return roster{members: map[string]*member{}, taskLeft: map[string]time.Time{}}
}

// adopt follows a load. Members keep their turns, but introduce themselves again,
// since the commit that announced their tasks may have failed.
func (r *roster) adopt(live *projection.Live) {
	for _, m := range r.members {
		m.taker = projection.Taker{}
	}
	for _, claim := range live.Claims() {
		r.enlist(claim.WorkerID)
		delete(r.left, claim.WorkerID) // Its last words were not stored.
	}
}

func (r *roster) enlist(id string) *member {
	m := r.members[id]
	if m == nil {
		now := time.Now()
		m = &member{WorkerInfo: backend.WorkerInfo{ID: id}, seen: now, leased: now}
		r.members[id] = m
	}
	return m
}

// dismiss removes a worker for good. It must hold no claim.
func (w *writer) dismiss(m *member) {
	r := &w.workers
	for _, task := range m.Tasks {
		r.taskLeft[task] = w.decider.Now
	}
	if r.left == nil || time.Since(r.leftSince) > w.config.Lease {
		r.leftBefore, r.left, r.leftSince = r.left, map[string]bool{}, time.Now()
	}
	r.left[m.ID] = true
	delete(r.members, m.ID)
}

// awaitsLease reports whether jobs are held by a worker of which this owner has seen
// no sign, as on a copied file. A lease starts anew with each owner, so one that
// only drains the queue must stay for it, or those jobs would never come back.
func (r *roster) awaitsLease() bool {
	for _, m := range r.members {
		if m.lockless && m.unheard() {
			return true
		}
	}
	return false
}

// unheard reports whether a worker is known only by its claims. It accepts nil.
func (m *member) unheard() bool { return m != nil && m.Name == "" }

// sharesProcess reports whether two workers are known to die together. Other may be nil.
func (m *member) sharesProcess(other *member) bool {
	return other == m || other != nil && m.Process != "" && other.Process == m.Process
}
