package index

import (
	"time"

	"github.com/tidwall/btree"

	"github.com/rewindq/rewindq/projection"
)

// A Worker is what the index needs to know of one, to pick its next job. Its tasks and queues must not change.
type Worker struct {
	Tasks  map[string]bool
	Queues map[string]bool // empty means all
	// StaysSince is when a worker came that will stay, and is zero for one that leaves once nothing is due.
	StaysSince time.Time

	viewKey viewKey // set once it has needed a view
}

// Serves reports whether the worker takes jobs from a queue.
func (w *Worker) Serves(queue string) bool { return len(w.Queues) == 0 || w.Queues[queue] }

// takes gives a job of a task that no worker ever announced to anyone, so that a
// misspelt name fails and does not wait for ever.
func (x *Index) takes(w *Worker, r route) bool {
	return w.Serves(r.queue.name) && (w.Tasks[r.task] || x.Announced[r.task] == nil)
}

// workerGrace is how long a job waits for the first worker of its task, before a worker that stays fails it.
const workerGrace = 10 * time.Second

// A Suspicion says how likely it is that a job kills the process that runs it.
type Suspicion uint8

// The degrees of suspicion.
const (
	// Trusted jobs run beside any others.
	Trusted Suspicion = iota
	// A Suspect was lost twice, or once and has one attempt left. While it runs, its process starts no other job.
	Suspect
	// A Solo job lost its last attempt along with others. It gets one more, in a process that runs nothing else.
	Solo
)

// Suspicion is that of the attempt which is running, or else of the next.
func (r *Row) Suspicion() Suspicion {
	attempt := r.Attempts
	if r.State != projection.Running {
		attempt++
	}
	switch {
	case r.ExtraAttempt:
		return Solo
	case r.losses >= 2, r.losses == 1 && attempt >= r.MaxAttempts:
		return Suspect
	}
	return Trusted
}

// A Load says what else runs in a worker's process.
type Load uint8

// The loads.
const (
	Busy         Load = iota // other jobs do
	Idle                     // nothing does
	MaybeSuspect             // a suspect may
)

// HasSuspects reports whether some job that can be claimed is not [Trusted].
func (x *Index) HasSuspects() bool { return x.views.all.suspects.Len() > 0 }

// Next returns the job that a worker should claim, or nil. An idle process takes suspects
// first, because it can tell for sure whether they kill it. If Next holds a job of an unknown
// task back, and later is zero or after the time when it will no longer, it sets later to that.
func (x *Index) Next(w *Worker, load Load, later *time.Time) *Job {
	graceOver := func(lane *lane) bool {
		if w.StaysSince.IsZero() || w.Tasks[lane.task] {
			return true
		}
		end := max(w.StaysSince.UnixNano(), lane.first.DueSince()) + int64(workerGrace)
		if end > x.Now && (later.IsZero() || end < later.UnixNano()) {
			*later = TimeOf(end)
		}
		return end <= x.Now
	}
	if load == Idle {
		if job := x.next(w, x.views.of(w).suspects, graceOver); job != nil {
			return job
		}
	}
	return x.next(w, x.views.of(w).ready, func(lane *lane) bool {
		return (lane.suspicion == Trusted || lane.suspicion == Suspect && load == Busy) && graceOver(lane)
	})
}

// next returns the first job in claim order among those of the lanes that the worker takes and that may start.
func (x *Index) next(w *Worker, lanes *btree.BTreeG[*lane], mayStart func(*lane) bool) (job *Job) {
	skipped := 0
	lanes.Scan(func(lane *lane) bool {
		if !x.takes(w, lane.route) {
			skipped++
		} else if mayStart(lane) {
			job = lane.first
		}
		return job == nil
	})
	x.noteSkipped(w, skipped)
	return job
}

// Throttled reports whether only a rate holds back some due job that the worker could run.
func (x *Index) Throttled(w *Worker) (throttled bool) {
	skipped := 0
	for r := range x.views.of(w).throttled {
		if !x.takes(w, r) {
			skipped++
		} else if !r.queue.Paused {
			throttled = true
			break
		}
	}
	x.noteSkipped(w, skipped)
	return throttled
}
