package engine

import (
	"slices"

	"github.com/rewindq/rewindq/projection"
)

// dispatch hands due jobs to the workers that are asking, in the commit that
// made them due or freed a slot, and picks the exchanges to answer.
func (w *writer) dispatch() {
	d, r := &w.decider, &w.workers
	w.handed = 0
	if len(r.asking) == 0 {
		return
	}
	w.tellOfCancellations()
	d.Advance(d.Now)

	// One job each in turn, so that the load spreads.
	r.hungry = append(r.hungry[:0], r.asking...)
	for len(r.hungry) > 0 && d.Broken == nil {
		r.hungry = slices.DeleteFunc(r.hungry, func(m *member) bool {
			c := m.exchange
			if c.free == 0 || c.impatient.Load() {
				return true
			}
			if w.runsSuspect(m) {
				return true
			}
			claim := d.Claim(&m.taker, w.roomOf(m))
			if claim != nil {
				c.hand(claim)
				w.handed++
			}
			return claim == nil
		})
	}

	r.asking = slices.DeleteFunc(r.asking, func(m *member) bool {
		if m.exchange.canWait() {
			return false
		}
		if c := m.exchange; len(c.claims) == 0 && c.free > 0 {
			c.recovering = r.awaitsLease()
			c.throttled = c.recovering || d.Throttled(&m.taker) || w.runsSuspect(m) && len(d.ClaimsOf(m.ID)) == 0
		}
		w.answer(m)
		return true
	})
}

// runsSuspect reports whether a worker's process runs a job that may kill it, and so must start no other.
func (w *writer) runsSuspect(m *member) bool {
	return w.live.RunsSuspect(func(id string) bool { return m.sharesProcess(w.workers.members[id]) })
}

// roomOf says what else runs in a worker's process. A worker that has yet to introduce itself may be in it.
func (w *writer) roomOf(m *member) projection.Room {
	if !w.live.HasSuspects() {
		return projection.Busy
	}
	if w.live.RunsSuspect(func(id string) bool { return w.workers.members[id].unheard() }) {
		return projection.MaybeSuspect
	}
	for _, other := range w.workers.members {
		if (m.sharesProcess(other) || other.unheard()) && len(w.live.ClaimsOf(other.ID)) > 0 {
			return projection.Busy
		}
	}
	return projection.Idle
}

// tellOfCancellations wakes the workers whose jobs this commit cancels.
func (w *writer) tellOfCancellations() {
	d := &w.decider
	var told []*member
	for _, id := range d.Finished {
		if claim := d.ClaimOn(id); claim != nil {
			if m := w.workers.members[claim.WorkerID]; m != nil && m.exchange != nil && !slices.Contains(told, m) {
				m.exchange.findStops(d.ClaimsOf(m.ID))
				told = append(told, m)
			}
		}
	}
}
