package index

import "time"

// A lane holds due jobs that a worker can take either all or none of.
type lane struct {
	laneKey
	jobs  ordered
	first *Job
	views []*view // the workers' views that hold it
}

type laneKey struct {
	route
	suspicion Suspicion
}

// A route is what decides whether a worker takes a job.
type route struct {
	queue *namedQueue
	task  string
}

func (job *Job) route() route { return route{job.queue, job.Task()} }

// place says which of the index's sets hold a job.
type place uint8

const (
	nowhere place = iota
	inLater
	due // in its queue's due set and, unless something holds it back, in a lane
)

func (x *Index) reindex(job *Job) {
	if x.passive {
		return
	}
	if inKeyLine(job) {
		x.keyLine(job.Key()).line.add(job)
	}
	switch {
	case !job.State.Claimable():
	case job.DueAt(0):
		job.markDue()
	default:
		job.place = inLater
		x.later.add(job)
	}
	x.offer(job)
}

func (x *Index) unindex(job *Job) {
	if x.passive {
		return
	}
	switch job.place {
	case inLater:
		x.later.remove(job)
	case due:
		job.queue.due.remove(job)
		x.leaveLane(job)
	}
	job.place = nowhere
	if inKeyLine(job) {
		x.keys[job.Key()].line.remove(job)
	}
}

func (job *Job) markDue() {
	job.place = due
	job.queue.due.add(job)
}

// offer lets workers claim a due job, unless its key holds it back or its last handler is still running.
func (x *Index) offer(job *Job) {
	if key := job.Key(); key != "" {
		x.offerKey(key)
	} else if job.place == due && job.lane == nil && (job.Attempts == 0 || x.claims.byJob[job.ID] == nil) {
		x.joinLane(job)
	}
}

// Advance makes the jobs whose time has come claimable.
func (x *Index) Advance(now time.Time) {
	x.setTime(now.UnixNano())
	for job := x.later.first(); job != nil && job.DueAt(x.Now); job = x.later.first() {
		x.later.remove(job)
		job.markDue()
		x.offer(job)
	}
	x.wake()
}

// NextDue is when time alone may next make a job claimable, or zero.
func (x *Index) NextDue() time.Time {
	w, throttled := x.rateTimers.Min()
	switch job := x.later.first(); {
	case job != nil && (!throttled || job.RunAt < w.at):
		return TimeOf(job.RunAt)
	case throttled:
		return TimeOf(w.at)
	}
	return time.Time{}
}

func (x *Index) joinLane(job *Job) {
	key := laneKey{job.route(), job.Suspicion()}
	if x.last == nil || x.last.first == nil || x.last.laneKey != key {
		x.last = x.lanes[key]
		if x.last == nil {
			x.last = &lane{laneKey: key, jobs: newOrdered(claimedSooner)}
			x.lanes[key], job.queue.lanes[x.last] = x.last, true
		}
	}
	job.lane = x.last
	job.lane.jobs.add(job)
	x.reorder(job.lane)
}

func (x *Index) leaveLane(job *Job) {
	if lane := job.lane; lane != nil {
		job.lane = nil
		lane.jobs.remove(job)
		x.reorder(lane)
	}
}

// reorder keeps a lane's place in the views true to its first job.
func (x *Index) reorder(lane *lane) {
	first := lane.jobs.first()
	switch {
	case first == lane.first:
		return
	case lane.first == nil:
		lane.first = first
		x.show(lane)
	case first == nil:
		x.hide(lane)
		lane.first = nil
		delete(x.lanes, lane.laneKey)
		delete(lane.queue.lanes, lane)
	case lane.queue.closed || x.views.all.ready.Len() == 1: // It has no other lane to change places with.
		lane.first = first
	default:
		x.views.remove(lane)
		lane.first = first
		x.views.add(lane)
	}
	x.views.countChange(len(x.lanes))
}
