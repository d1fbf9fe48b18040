package projection

import (
	"time"

	"github.com/tidwall/btree"
)

// The index finds the next job to claim. Becoming due is not an event: a job
// moves from later to its lane whenever the index learns the time.
type index struct {
	later        ordered
	lanes        map[laneKey]*lane
	ready        *btree.BTreeG[*lane] // the lanes of open queues, by their first jobs
	last         *lane                // the one last joined, which the next job mostly joins too
	suspectLanes int
	wakers       *btree.BTreeG[waker]
}

// A lane holds due jobs that a worker can take either all or none of.
type lane struct {
	laneKey
	jobs  ordered
	first *entry
}

type laneKey struct {
	queue     *namedQueue
	task      string
	suspicion Suspicion
}

// place says which of the index's sets hold a job.
type place uint8

const (
	nowhere place = iota
	later
	due // in its queue's due set and, unless something holds it back, in a lane
)

func newIndex() index {
	byFirst := func(a, b *lane) bool { return claimedSooner(a.first, b.first) }
	return index{
		later:  newOrdered(dueSooner),
		wakers: btree.NewBTreeGOptions(wakesSooner, btree.Options{NoLocks: true}),
		lanes:  map[laneKey]*lane{},
		ready:  btree.NewBTreeGOptions(byFirst, btree.Options{NoLocks: true}),
	}
}

func (l *Live) reindex(job *entry) {
	if inKeyLine(job) {
		l.keyLine(job.ties.key).line.add(job)
	}
	switch {
	case !job.State.claimable():
	case job.dueAt(0):
		job.markDue()
	default:
		job.place = later
		l.index.later.add(job)
	}
	l.offer(job)
}

func (l *Live) unindex(job *entry) {
	switch job.place {
	case later:
		l.index.later.remove(job)
	case due:
		job.queue.due.remove(job)
		l.index.leaveLane(job)
	}
	job.place = nowhere
	if inKeyLine(job) {
		l.keys[job.ties.key].line.remove(job)
	}
}

func (job *entry) markDue() {
	job.place = due
	job.queue.due.add(job)
}

// offer lets workers claim a due job, unless its key holds it back or its last handler is still running.
func (l *Live) offer(job *entry) {
	if key := job.tied().key; key != "" {
		l.offerKey(key)
	} else if job.place == due && job.lane == nil && (job.attempts == 0 || l.claims.byJob[job.ID] == nil) {
		l.index.joinLane(job)
	}
}

// Advance makes the jobs whose time has come claimable.
func (l *Live) Advance(now time.Time) {
	l.setTime(now.UnixNano())
	for job := l.index.later.first(); job != nil && job.dueAt(l.now); job = l.index.later.first() {
		l.index.later.remove(job)
		job.markDue()
		l.offer(job)
	}
	l.wake()
}

// NextDue is when time alone may next make a job claimable, or zero.
func (l *Live) NextDue() time.Time {
	w, throttled := l.index.wakers.Min()
	switch job := l.index.later.first(); {
	case job != nil && (!throttled || job.runAt < w.at):
		return timeOf(job.runAt)
	case throttled:
		return timeOf(w.at)
	}
	return time.Time{}
}

func (x *index) joinLane(job *entry) {
	key := laneKey{job.queue, job.Task(), job.suspicion()}
	if x.last == nil || x.last.first == nil || x.last.laneKey != key {
		x.last = x.lanes[key]
		if x.last == nil {
			x.last = &lane{laneKey: key, jobs: newOrdered(claimedSooner)}
			x.lanes[key], job.queue.lanes[x.last] = x.last, true
			if key.suspicion != Trusted {
				x.suspectLanes++
			}
		}
	}
	job.lane = x.last
	job.lane.jobs.add(job)
	x.reorder(job.lane)
}

func (x *index) leaveLane(job *entry) {
	if lane := job.lane; lane != nil {
		job.lane = nil
		lane.jobs.remove(job)
		x.reorder(lane)
	}
}

// reorder keeps a lane's place in ready true to its first job.
func (x *index) reorder(lane *lane) {
	first := lane.jobs.first()
	if first == lane.first {
		return
	}
	if lane.first != nil && !lane.queue.closed {
		x.ready.Delete(lane)
	}
	lane.first = first
	if first == nil {
		delete(x.lanes, lane.laneKey)
		delete(lane.queue.lanes, lane)
		if lane.suspicion != Trusted {
			x.suspectLanes--
		}
	} else if !lane.queue.closed {
		x.ready.Set(lane)
	}
}

// next returns the first job in claim order among the lanes that takes accepts.
func (x *index) next(takes func(*lane) bool) (job *entry) {
	x.ready.Scan(func(lane *lane) bool {
		if takes(lane) {
			job = lane.first
		}
		return job == nil
	})
	return job
}
