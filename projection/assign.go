package projection

import (
	"math"
	"time"

	"github.com/rewindq/rewindq/eventlog"
)

// A Taker is a worker as the claim index sees it.
type Taker struct {
	ID, Name, Version string
	Tasks             map[string]bool
	Queues            map[string]bool // empty means all
	// StaysSince is when a worker came that will stay, and is zero for one that leaves once nothing is due.
	StaysSince time.Time
}

// An announcement says that some worker handles a task.
type announcement struct {
	Seq  int64 `json:"seq"`  // of its event
	Seen int64 `json:"seen"` // when a worker last announced or claimed the task
}

// WorkerGrace is how long a job waits for the first worker of its task, before a worker that stays fails it.
const WorkerGrace = 10 * time.Second

// Serves reports whether the worker takes jobs from a queue.
func (t *Taker) Serves(queue string) bool { return len(t.Queues) == 0 || t.Queues[queue] }

// Announce records that a worker handles a task, the first time that any does,
// and revives the jobs that failed for want of one.
func (d *Decider) Announce(task, worker string) {
	if d.announced[task] != nil {
		return
	}
	d.emit(nil, &eventlog.Event{Kind: eventlog.Announced, Task: task, Worker: worker})
	if d.totals.failures[eventlog.CauseUnknownTask] == 0 || d.totals.tasks[task] == nil {
		return // The search below reads every unfinished and dead job.
	}
	walk := Walk{Wanted: func(s State) bool { return s == Dead || s == Retrying }}
	for !walk.Done && d.Broken == nil {
		var rows []Row
		rows, d.Broken = walk.Step(d.Live, d.Archive, 4096)
		for i := range rows {
			if rows[i].Task() == task {
				d.reviveIfStranded(rows[i].ID)
			}
		}
	}
}

func (d *Decider) reviveIfStranded(id int64) {
	job, err := d.job(id)
	if err != nil {
		d.Broken = err
	} else if job.stranded && d.checkUniqueFree(job) == nil {
		d.revive(job)
	}
}

// revive makes a job due with its whole budget, since no handler has seen it yet.
func (d *Decider) revive(job *entry) {
	d.emit(job, &eventlog.Event{
		Kind: eventlog.Retried, Reason: eventlog.ReasonAnnounced, RunAt: d.samePlace(job), MaxAttempts: job.freshBudget(),
	})
}

// freshBudget is the MaxAttempts that gives a job as many attempts again as it was enqueued with.
func (r *Row) freshBudget() int { return int(min(int64(r.attempts)+int64(r.budget), math.MaxInt32)) }

// takes gives a job of a task that no worker ever announced to anyone, so that a
// misspelt name fails at once and does not wait for ever.
func (l *Live) takes(t *Taker, queue, task string) bool {
	return t.Serves(queue) && (t.Tasks[task] || l.announced[task] == nil)
}

// A Room says what else runs in a worker's process.
type Room uint8

// The kinds of room.
const (
	Busy         Room = iota // other jobs do
	Idle                     // nothing does
	MaybeSuspect             // a suspect may
)

// HasSuspects reports whether some job that can be claimed is not [Trusted].
func (l *Live) HasSuspects() bool { return l.index.suspectLanes > 0 }

// Claim gives the taker the next job that it can run, or returns nil. An idle process
// takes suspects first, because it can tell for sure whether they kill it.
func (d *Decider) Claim(t *Taker, room Room) *Claim {
	var job *entry
	if room == Idle {
		job = d.index.next(func(lane *lane) bool { return lane.suspicion != Trusted && d.takesNow(t, lane) })
	}
	if job == nil {
		job = d.index.next(func(lane *lane) bool {
			return (lane.suspicion == Trusted || lane.suspicion == Suspect && room == Busy) && d.takesNow(t, lane)
		})
	}
	if job == nil {
		return nil
	}
	d.emit(job, &eventlog.Event{
		Kind: eventlog.Claimed, Attempt: int(job.attempts) + 1,
		Worker: t.Name, WorkerID: t.ID, Version: t.Version,
	})
	d.End()
	return d.ClaimOn(job.ID)
}

// takesNow holds a job of an unknown task back until the [WorkerGrace] is over.
func (d *Decider) takesNow(t *Taker, lane *lane) bool {
	if !d.takes(t, lane.queue.name, lane.task) {
		return false
	}
	if t.StaysSince.IsZero() || t.Tasks[lane.task] {
		return true
	}
	end := timeOf(max(t.StaysSince.UnixNano(), lane.first.dueSince())).Add(WorkerGrace)
	if !end.After(d.Now) {
		return true
	}
	if d.GraceEnd.IsZero() || end.Before(d.GraceEnd) {
		d.GraceEnd = end
	}
	return false
}
