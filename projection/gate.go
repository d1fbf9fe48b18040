package projection

import (
	"cmp"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// A namedQueue is the jobs that share a queue name, and what holds them back.
type namedQueue struct {
	name   string
	tally  Tally
	pruned Tally   // what has been taken out of tally
	due    ordered // longest due first
	lanes  map[*lane]bool

	paused        bool
	resumedAt     int64 // when its last pause ended
	limit, perKey eventlog.Limit
	claims        int
	closed        bool  // its lanes are out of the index, so that it holds up no other queue
	wakeAt        int64 // when its rate lets the next job start, if that is what holds it back
}

func (l *Live) queue(name string) *namedQueue {
	q := l.queues[name]
	if q == nil {
		q = &namedQueue{name: name, due: newOrdered(dueLonger), lanes: map[*lane]bool{}}
		l.queues[name] = q
	}
	return q
}

func (q *namedQueue) full() bool { return q.limit.Concurrency > 0 && q.claims >= q.limit.Concurrency }

// regate opens or closes a queue, after anything that bears on its limits.
func (l *Live) regate(q *namedQueue) {
	closed, wakeAt := q.paused || q.full(), int64(0)
	if !closed {
		wakeAt = l.rates.freeAt(windowKey{queue: q.name}, q.limit, l.now)
	}
	l.index.wakeAt(&q.wakeAt, waker{at: wakeAt, queue: q.name})
	closed = closed || wakeAt != 0
	if closed == q.closed {
		return
	}
	q.closed = closed
	for lane := range q.lanes {
		if closed {
			l.index.ready.Delete(lane)
		} else {
			l.index.ready.Set(lane)
		}
	}
}

// regateAll follows a change that can bear on any queue and key.
func (l *Live) regateAll() {
	for _, q := range l.queues {
		l.regate(q)
	}
	for name := range l.keys {
		l.offerKey(name)
	}
}

// A waker is the time at which a rate stops holding back a queue or a key.
type waker struct {
	at         int64
	queue, key string
}

func wakesSooner(a, b waker) bool {
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.queue, b.queue), cmp.Compare(a.key, b.key)) < 0
}

// wakeAt replaces the waker whose time is in current. A time of 0 means none.
func (x *index) wakeAt(current *int64, w waker) {
	if *current == w.at {
		return
	}
	x.wakers.Delete(waker{*current, w.queue, w.key})
	*current = w.at
	if w.at != 0 {
		x.wakers.Set(w)
	}
}

// setTime tells the index the time, which events and Advance both bring.
func (l *Live) setTime(now int64) {
	setBack := now < l.now-int64(time.Second) || l.now == 0
	l.now = now
	if setBack && len(l.rates.windows) > 0 {
		l.rates.setBack(now)
		l.regateAll()
	}
}

func (l *Live) wake() {
	for w, found := l.index.wakers.Min(); found && w.at <= l.now; w, found = l.index.wakers.Min() {
		if w.key != "" {
			l.offerKey(w.key)
		} else {
			l.regate(l.queues[w.queue])
		}
	}
}

// Throttled reports whether only a rate holds back some due job that the taker could run.
func (l *Live) Throttled(t *Taker) (throttled bool) {
	l.index.wakers.Scan(func(w waker) bool {
		if w.key != "" {
			job := l.keys[w.key].line.first()
			throttled = !job.queue.paused && l.takes(t, job.Queue(), job.Task())
			return !throttled
		}
		for lane := range l.queues[w.queue].lanes {
			throttled = throttled || l.takes(t, lane.queue.name, lane.task)
		}
		return !throttled
	})
	return throttled
}
