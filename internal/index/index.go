// Package index holds a queue's unfinished jobs in memory, and finds the next one to claim.
// It is a fold of the log: it reads no clock and no file.
package index

import (
	"fmt"

	"github.com/tidwall/btree"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/settings"
)

// An Index is not safe for concurrent use. Only this package changes its exported fields.
type Index struct {
	Summary
	// Now is the latest time that an event or Advance has brought, in nanoseconds.
	Now int64
	// Jobs holds the unfinished jobs, and finished ones until they are evicted.
	Jobs  btree.Map[int64, *Job]
	Rates Rates

	queues   map[string]*namedQueue
	claims   claims
	keys     map[string]*keyLine
	unique   map[TaskKey]int64   // the unfinished job that holds each
	children map[int64]*children // by parent
	totals   totals

	// Becoming due is not an event: a job moves from later to its lane when the index learns the time.
	later      ordered
	lanes      map[laneKey]*lane
	last       *lane // the one last joined, which the next job mostly joins too
	views      views
	rateTimers *btree.BTreeG[rateTimer]
}

// A Job is a job in memory.
type Job struct {
	Row
	queue *namedQueue
	lane  *lane // set while it can be claimed
	place place

	// The index leaves these to whoever stores it.
	Table       uint8 // the one that holds its row
	Changed     bool  // since that was stored
	ParentsDone int32 // how many of its first parents are known to have succeeded
}

// New returns the index of an empty log.
func New() *Index {
	return &Index{
		Summary:    Summary{Settings: settings.New(), Announced: map[string]*Announcement{}},
		Rates:      Rates{windows: map[windowKey]*window{}},
		queues:     map[string]*namedQueue{},
		claims:     newClaims(),
		keys:       map[string]*keyLine{},
		unique:     map[TaskKey]int64{},
		children:   map[int64]*children{},
		totals:     newTotals(),
		later:      newOrdered(dueSooner),
		lanes:      map[laneKey]*lane{},
		views:      newViews(),
		rateTimers: btree.NewBTreeGOptions(firesSooner, btree.Options{NoLocks: true}),
	}
}

// ApplyToQueue takes an event that belongs to no job.
func (x *Index) ApplyToQueue(e *eventlog.Event) error {
	x.pass(e)
	switch e.Kind {
	case eventlog.Announced:
		x.Announced[e.Task] = &Announcement{Seq: e.Seq, Seen: x.Now}
		x.views.followAnnouncement(e.Task)
	case eventlog.IDsSkipped:
		x.LastJob = max(x.LastJob, e.NextJob-1)
		if e.Reason == eventlog.ReasonRestore {
			x.LastRestore = e.Seq
		}
	case eventlog.Settled:
		x.settle(e.Subject)
	case eventlog.Pruned:
		x.Horizon, x.LastPrune = e.Horizon, e.Seq
		x.LastJob = max(x.LastJob, e.NextJob-1)
		x.totals.set(e.Totals)
		for name, next := range e.NextRuns {
			x.Settings.MoveSchedule(name, next)
		}
	case eventlog.ScheduleSkipped:
		x.Settings.MoveSchedule(e.Schedule, e.NextRun)
	default:
		if !settings.IsSetting(e.Kind) || e.Prev != x.Settings.Last {
			return fmt.Errorf("%w: event %d (%s) names no job, and is not the next setting", errs.ErrDamaged, e.Seq, e.Kind)
		}
		x.Settings.Apply(e)
		x.followSetting(e)
	}
	return nil
}

// Create takes an event that has no earlier one in its job.
func (x *Index) Create(e *eventlog.Event) (*Job, error) {
	x.pass(e)
	if e.Job <= x.LastJob {
		return nil, fmt.Errorf("%w: event %d reuses job id %d", errs.ErrDamaged, e.Seq, e.Job)
	}
	job := &Job{}
	if err := job.Apply(e); err != nil {
		return nil, err
	}
	x.LastJob = e.Job
	x.Load(job)
	x.count(job, e)
	if e.Schedule != "" {
		x.Settings.MoveSchedule(e.Schedule, e.NextRun)
	}
	return job, nil
}

// Apply takes the next event of a job in memory.
func (x *Index) Apply(job *Job, e *eventlog.Event) error {
	x.pass(e)
	wasFinished := job.State.Finished()
	x.unindex(job)
	job.queue.tally.Count(&job.Row, -1)
	if err := job.Apply(e); err != nil {
		return err
	}
	if finished := job.State.Finished(); finished && !wasFinished {
		x.removeConstraints(job)
	} else if !finished && wasFinished {
		x.addConstraints(job)
	}
	x.count(job, e)
	x.applyToClaim(job, e)
	x.reindex(job)
	return nil
}

func (x *Index) pass(e *eventlog.Event) {
	x.Seq = e.Seq
	x.setTime(e.Time.UnixNano())
}

func (x *Index) count(job *Job, e *eventlog.Event) {
	job.queue.tally.Count(&job.Row, 1)
	x.totals.count(&job.Row, e)
}

// Load brings a job into memory that the counts already include.
func (x *Index) Load(job *Job) {
	job.queue = x.queue(job.Queue())
	x.Jobs.Load(job.ID, job)
	if !job.State.Finished() {
		x.addConstraints(job)
		x.reindex(job)
	}
}

// Remove takes out a job that is being pruned, given the fold of all its events. It returns the job if it was in memory.
func (x *Index) Remove(whole *Row) *Job {
	job, found := x.Jobs.Delete(whole.ID)
	if found && !job.State.Finished() { // A copy may have seen only its beginning.
		x.unindex(job)
		x.removeConstraints(job)
	}
	x.removeClaim(x.claims.byJob[whole.ID])
	x.offerKey(whole.Key())
	queue := x.queue(whole.Queue())
	queue.tally.Count(whole, -1)
	queue.pruned.Count(whole, 1)
	return job
}
