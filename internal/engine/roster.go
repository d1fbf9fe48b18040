package engine

import (
	"slices"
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
	taker    projection.Taker
	turn     int64
	exchange *command  // the open one, if any
	seen     time.Time // when its last exchange was answered
	lockless bool      // the patrol found no lock to ask
	leased   time.Time // when its lease began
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
// no sign, as in a restored backup. A lease starts anew with each owner, so one that
// only drains the queue must stay for it, or those jobs would never come back.
func (r *roster) awaitsLease() bool {
	for _, m := range r.members {
		if m.lockless && m.Name == "" {
			return true
		}
	}
	return false
}

func (r *roster) shareProcess(m *member, id string) bool {
	other := r.members[id]
	unheard := other != nil && other.Name == "" // It may turn out to be a neighbour.
	return other == m || unheard || other != nil && m.Process != "" && other.Process == m.Process
}

// greet makes c its worker's open exchange, and announces the worker's tasks.
func (w *writer) greet(c *command) (*member, error) {
	r, x := &w.workers, c.request
	if (r.left[x.Worker.ID] || r.leftBefore[x.Worker.ID]) && !x.Leaving {
		return nil, projection.Invalid("worker %s has left; a worker that starts again needs a new id", x.Worker.ID)
	}
	if x.Leaving {
		if c.free = 0; len(x.Holding)+len(x.Stopping) > 0 {
			return nil, projection.Invalid("a worker cannot leave while it holds claims; report on them first")
		}
	}
	m := r.members[x.Worker.ID]
	if m != nil && x.Turn < m.turn {
		return nil, projection.Invalid("the worker's turn %d came after its turn %d", x.Turn, m.turn)
	}
	if m == nil || m.taker.ID == "" || !sameInfo(&m.WorkerInfo, &x.Worker) {
		if err := x.Worker.Check(); err != nil {
			return nil, err
		}
		m = r.enlist(x.Worker.ID)
		w.introduce(m, x.Worker)
	}
	if m.exchange != nil {
		// The worker has given up on it, so what it was to deliver comes again.
		m.exchange.claims = nil
		w.answer(m)
	} else {
		r.asking = append(r.asking, m)
	}
	m.turn, m.exchange = x.Turn, c
	return m, nil
}

func sameInfo(a, b *backend.WorkerInfo) bool {
	return a.Name == b.Name && a.Version == b.Version && a.Process == b.Process && a.Concurrency == b.Concurrency &&
		slices.Equal(a.Tasks, b.Tasks) && slices.Equal(a.Queues, b.Queues)
}

func (w *writer) introduce(m *member, info backend.WorkerInfo) {
	m.WorkerInfo = info
	m.taker = projection.Taker{ID: info.ID, Name: info.Name, Version: info.Version, Tasks: setOf(info.Tasks), Queues: setOf(info.Queues)}
	for _, task := range info.Tasks {
		w.decider.Announce(task, info.Name)
	}
	w.decider.End()
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// answer closes a worker's open exchange once the commit is on disk.
func (w *writer) answer(m *member) {
	w.answered = append(w.answered, m.exchange)
	m.exchange, m.seen = nil, time.Now()
	m.leased = m.seen
}

// releaseAsking answers every open exchange with err.
func (w *writer) releaseAsking(err error) {
	for _, m := range w.workers.asking {
		if m != nil && m.exchange != nil { // A step that panicked can leave the list half edited.
			m.exchange.err = err
			w.answer(m)
		}
	}
	w.workers.asking = nil
}
