package index

import "time"

// A lane holds due jobs that a worker can take either all or none of.
type lane struct {
	laneKey
	jobs  ordered
	first *Job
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
	inLater
	due // in its queue's due set and, unless something holds it back, in a lane
)

func (x *Index) reindex(job *Job) {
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
	key := laneKey{job.queue, job.Task(), job.Suspicion()}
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

func (x *Index) leaveLane(job *Job) {
	if lane := job.lane; lane != nil {
		job.lane = nil
		lane.jobs.remove(job)
		x.reorder(lane)
	}
}

// reorder keeps a lane's place in ready true to its first job.
func (x *Index) reorder(lane *lane) {
	first := lane.jobs.first()
	if first == lane.first {
		return
	}
	listed := lane.first != nil && !lane.queue.closed
	if listed && first != nil && x.ready.Len() == 1 { // It has no other lane to change places with.
		lane.first = first
		return
	}
	if listed {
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
func (x *Index) next(takes func(*lane) bool) (job *Job) {
	x.ready.Scan(func(lane *lane) bool {
		if takes(lane) {
			job = lane.first
		}
		return job == nil
	})
	return job
}
