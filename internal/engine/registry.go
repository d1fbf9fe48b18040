package engine

import (
	"time"

	"github.com/rewindq/rewindq/internal/checkpoint"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/query"
	"github.com/rewindq/rewindq/projection"
)

// The registry holds the workers that are connected or still hold claims. It is
// not stored: after a restart, each introduces itself again.
type registry struct {
	byID     map[string]*workerState
	waiting  []*workerState // those with an open exchange, longest waiting first
	withRoom []*workerState // scratch space of dispatch

	taskLeft map[string]time.Time // when a worker for each task last left

	// left remembers departed workers for one to two leases, so that an
	// exchange which their last one overtook is given no job.
	left, leftBefore map[string]bool
	leftSince        time.Time
}

type workerState struct {
	projection.WorkerInfo
	takes      index.Worker
	turn       int64
	holdings   holdings  // as of that turn, if it is introduced
	exchange   *command  // the open one, if any
	seen       time.Time // when its last exchange was answered
	lockless   bool      // the liveness check found no lock to ask
	unreadable bool      // the liveness check could not look at its lock
	leased     time.Time // when its lease began
}

// Connected implements [query.WorkerRegistry].
func (r *registry) Connected() (workers []query.Worker) {
	for _, m := range r.byID {
		w := query.Worker{WorkerInfo: m.WorkerInfo}
		if m.exchange == nil {
			w.Silence = time.Since(m.seen)
		}
		workers = append(workers, w)
	}
	return workers
}

// TaskLeft implements [query.WorkerRegistry].
func (r *registry) TaskLeft(task string) time.Time { return r.taskLeft[task] }

func newRegistry() registry {
	return registry{byID: map[string]*workerState{}, taskLeft: map[string]time.Time{}}
}

// afterLoad follows a load. Workers keep their turns, but introduce themselves again in a full
// exchange, since the commit that announced their tasks or changed their claims may have failed.
func (r *registry) afterLoad(live *checkpoint.Live) {
	for _, m := range r.byID {
		m.takes = index.Worker{}
	}
	for _, claim := range live.Claims() {
		r.add(claim.WorkerID)
		delete(r.left, claim.WorkerID) // Its leaving was not stored.
	}
}

func (r *registry) add(id string) *workerState {
	m := r.byID[id]
	if m == nil {
		now := time.Now()
		m = &workerState{WorkerInfo: projection.WorkerInfo{ID: id}, seen: now, leased: now}
		r.byID[id] = m
	}
	return m
}

// removeWorker removes a worker for good. It must hold no claim.
func (w *writer) removeWorker(m *workerState) {
	r := &w.workers
	for _, task := range m.Tasks {
		r.taskLeft[task] = w.txn.Rules.Now
	}
	if r.left == nil || time.Since(r.leftSince) > w.config.Lease {
		r.leftBefore, r.left, r.leftSince = r.left, map[string]bool{}, time.Now()
	}
	r.left[m.ID] = true
	delete(r.byID, m.ID)
}

// awaitsLease reports whether jobs are held by a worker of which this owner has seen
// no sign, as on a copied file. A lease starts anew with each owner, so one that
// only drains the queue must stay for it, or those jobs would never come back.
func (r *registry) awaitsLease() bool {
	for _, m := range r.byID {
		if m.lockless && m.unregistered() {
			return true
		}
	}
	return false
}

// unregistered reports whether a worker is known only by its claims. It accepts nil.
func (m *workerState) unregistered() bool { return m != nil && m.Name == "" }

// introduced reports whether a worker has made a full exchange since the last load. It accepts nil.
func (m *workerState) introduced() bool { return m != nil && m.takes.Tasks != nil }

// sharesProcess reports whether two workers are known to die together. Other may be nil.
func (m *workerState) sharesProcess(other *workerState) bool {
	return other == m || other != nil && m.Process != "" && other.Process == m.Process
}
