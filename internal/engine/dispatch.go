package engine

import (
	"slices"
	"time"

	"github.com/rewindq/rewindq/internal/index"
)

// dispatch hands due jobs to the workers that are asking, in the commit that
// made them due or freed a slot, and picks the exchanges to answer.
func (w *writer) dispatch() {
	t, r := &w.txn, &w.workers
	w.graceEnd = time.Time{}
	w.claimed = 0
	w.tellOfCancellations()
	if len(r.waiting) == 0 {
		return
	}
	w.live.Advance(t.Rules.Now)

	// One job each in turn, so that the load spreads.
	r.withRoom = append(r.withRoom[:0], r.waiting...)
	for len(r.withRoom) > 0 && t.Broken == nil {
		r.withRoom = slices.DeleteFunc(r.withRoom, func(m *workerState) bool {
			c := m.exchange
			if c.free == 0 || c.answerNow.Load() {
				return true
			}
			if w.runsSuspect(m) {
				return true
			}
			job := w.live.Next(&m.takes, w.loadOf(m), &w.graceEnd)
			if job == nil {
				return true
			}
			t.Command(t.Rules.Claim(&job.Row, &m.WorkerInfo), nil)
			if t.Broken == nil {
				m.deliver(w.live.ClaimOn(job.ID))
				w.claimed++
			}
			return false
		})
	}

	r.waiting = slices.DeleteFunc(r.waiting, func(m *workerState) bool {
		if m.exchange.canWait() {
			return false
		}
		if c := m.exchange; len(c.claims) == 0 && c.free > 0 {
			c.recovering = r.awaitsLease()
			c.throttled = c.recovering || w.live.Throttled(&m.takes) || w.runsSuspect(m) && len(w.live.ClaimsOf(m.ID)) == 0
		}
		w.answer(m)
		return true
	})
}

// runsSuspect reports whether a worker's process runs a job that may kill it, and so must start no other.
func (w *writer) runsSuspect(m *workerState) bool {
	return w.live.RunsSuspect(func(id string) bool { return m.sharesProcess(w.workers.byID[id]) })
}

// loadOf says what else runs in a worker's process. A worker that has yet to introduce itself may be in it.
func (w *writer) loadOf(m *workerState) index.Load {
	if !w.live.HasSuspects() {
		return index.Busy
	}
	if w.live.RunsSuspect(func(id string) bool { return w.workers.byID[id].unregistered() }) {
		return index.MaybeSuspect
	}
	for _, other := range w.workers.byID {
		if (m.sharesProcess(other) || other.unregistered()) && len(w.live.ClaimsOf(other.ID)) > 0 {
			return index.Busy
		}
	}
	return index.Idle
}

// tellOfCancellations tells the workers whose jobs this commit cancels, now or in their next exchanges.
func (w *writer) tellOfCancellations() {
	affected := map[*workerState]bool{}
	for _, id := range w.txn.Finished {
		if claim := w.live.ClaimOn(id); claim != nil {
			if m := w.workers.byID[claim.WorkerID]; m.introduced() {
				m.holdings.cancel(claim)
				affected[m] = true
			}
		}
	}
	for m := range affected {
		if m.exchange != nil {
			w.findStops(m)
		}
	}
}
