package index

import (
	"cmp"
	"time"

	"github.com/rewindq/rewindq/internal/settings"
)

// A namedQueue is the jobs that share a queue name, and what holds them back.
type namedQueue struct {
	name   string
	tally  Tally
	pruned PrunedTally
	due    ordered // longest due first
	lanes  map[*lane]bool

	settings.Queue
	claims int
	closed bool  // its lanes are out of the views, so that it holds up no other queue
	wakeAt int64 // when its rate lets the next job start, if that is what holds it back
}

func (x *Index) queue(name string) *namedQueue {
	q := x.queues[name]
	if q == nil {
		q = &namedQueue{name: name, pruned: PrunedTally{Since: x.Seq}, Queue: x.Settings.Queues[name], due: newOrdered(dueLonger), lanes: map[*lane]bool{}}
		x.queues[name] = q
	}
	return q
}

// HasJobs reports whether a named queue keeps any.
func (x *Index) HasJobs(queue string) bool {
	q := x.queues[queue]
	return q != nil && q.tally != Tally{}
}

func (x *Index) forgetIfUnused(q *namedQueue) {
	if q.tally == (Tally{}) && q.claims == 0 && !q.Holds() {
		delete(x.queues, q.name)
	}
}

func (q *namedQueue) full() bool { return q.Limit.Concurrency > 0 && q.claims >= q.Limit.Concurrency }

// updateHold opens or closes a queue, after anything that bears on its limits.
func (x *Index) updateHold(q *namedQueue) {
	closed, wakeAt := q.Paused || q.full(), int64(0)
	if !closed {
		wakeAt = x.Rates.freeAt(windowKey{queue: q.name}, q.Limit, x.Now)
	}
	closed = closed || wakeAt != 0
	var moved map[*lane]bool
	if closed != q.closed || (wakeAt == 0) != (q.wakeAt == 0) {
		moved = q.lanes
	}
	for lane := range moved {
		x.hide(lane)
	}
	q.closed = closed
	x.wakeAt(&q.wakeAt, rateTimer{at: wakeAt, queue: q.name})
	for lane := range moved {
		x.show(lane)
	}
}

// followQueue takes over what has been set on a named queue.
func (x *Index) followQueue(name string) {
	q := x.queue(name)
	perKey := q.PerKey
	q.Queue = x.Settings.Queues[name]
	x.updateHold(q)
	if q.PerKey != perKey {
		x.offerKeysOf(q)
	}
	x.forgetIfUnused(q)
}

// updateAllHolds follows a change that can bear on any queue and key.
func (x *Index) updateAllHolds() {
	for _, q := range x.queues {
		x.updateHold(q)
	}
	x.offerAllKeys()
}

// A rateTimer is the time at which a rate stops holding back a queue or a key.
type rateTimer struct {
	at         int64
	queue, key string
}

func firesSooner(a, b rateTimer) bool {
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.queue, b.queue), cmp.Compare(a.key, b.key)) < 0
}

// wakeAt replaces the rateTimer whose time is in current. A time of 0 means none.
func (x *Index) wakeAt(current *int64, w rateTimer) {
	if *current == w.at {
		return
	}
	x.rateTimers.Delete(rateTimer{*current, w.queue, w.key})
	*current = w.at
	if w.at != 0 {
		x.rateTimers.Set(w)
	}
}

// setTime tells the index the time, which events and Advance both bring.
func (x *Index) setTime(now int64) {
	setBack := now < x.Now-int64(time.Second) || x.Now == 0
	x.Now = now
	if setBack && len(x.Rates.windows) > 0 {
		x.Rates.setBack(now)
		x.updateAllHolds()
	}
}

func (x *Index) wake() {
	for w, found := x.rateTimers.Min(); found && w.at <= x.Now; w, found = x.rateTimers.Min() {
		if w.key != "" {
			x.offerKey(w.key)
		} else {
			x.updateHold(x.queues[w.queue])
		}
	}
}
