package engine

import "slices"

// dispatch hands due jobs to the workers that are asking, in the commit that
// made them due or freed a slot, and picks the exchanges to answer.
func (w *writer) dispatch() {
	d, r := &w.decider, &w.workers
	if w.handed = 0; len(r.asking) == 0 {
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
			// A job lost twice may be the killer, so a process runs one such at a time.
			busy := d.RunsSuspect(func(id string) bool { return r.shareProcess(m, id) })
			claim := d.Claim(&m.taker, !busy)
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
		m.exchange.throttled = len(m.exchange.claims) == 0 && m.exchange.free > 0 && (d.Throttled(&m.taker) || r.awaitsLease())
		w.answer(m)
		return true
	})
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
