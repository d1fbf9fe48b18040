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
	passive  bool // see Index.Passive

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
	Changed     bool  // since its block of rows was stored
	Unsaved     bool  // since the last checkpoint
	ParentsDone int32 // how many of its first parents are known to have succeeded
}

// New returns the index of an empty log.
func New() *Index {
	return &Index{
		Summary:    Summary{Settings: settings.New(), Announced: map[string]*Announcement{}, Unhandled: map[string]int64{}},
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
		x.applyPruned(e)
	case eventlog.ScheduleSkipped:
		x.Settings.MoveSchedule(e.Schedule, e.NextRun)
	default:
		if !settings.IsSetting(e.Kind) || e.Prev < x.Settings.Last { // A later one may have been folded away.
			return fmt.Errorf("%w: event %d (%s) names no job, and is not the next setting", errs.ErrDamaged, e.Seq, e.Kind)
		}
		x.Settings.Apply(e)
		if e.Kind == eventlog.Paused || e.Kind == eventlog.Resumed || e.Kind == eventlog.LimitSet {
			x.followQueue(e.Queue)
		}
	}
	return nil
}

func (x *Index) applyPruned(e *eventlog.Event) {
	x.Horizon, x.LastPrune = e.Horizon, e.Seq
	x.LastJob = max(x.LastJob, e.NextJob-1)
	x.totals.set(e.Totals)
	x.TotalsVary = e.Totals == nil
	for name, next := range e.NextRuns {
		x.Settings.MoveSchedule(name, next)
	}
	if e.Folded != 0 {
		x.LastFold = e.Seq
		for _, name := range x.Settings.Fold(e) {
			x.followQueue(name)
		}
	}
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
	x.tally(job.queue, &job.Row, -1)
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
	x.tally(job.queue, &job.Row, 1)
	x.totals.count(&job.Row, e)
}

// tally adds a job to the counts, or takes it out if sign is -1.
func (x *Index) tally(q *namedQueue, job *Row, sign int64) {
	q.tally.Count(job, sign)
	if job.NoHandler {
		x.Unhandled[job.Task()] += sign
		if x.Unhandled[job.Task()] == 0 {
			delete(x.Unhandled, job.Task())
		}
	}
}

// Load brings a job into memory that the counts already include.
func (x *Index) Load(job *Job) {
	job.queue = x.queue(job.Queue())
	x.Jobs.Load(job.ID, job)
	x.track(job)
}

func (x *Index) track(job *Job) {
	if !job.State.Finished() {
		x.addConstraints(job)
		x.reindex(job)
	}
}

// Remove takes out a job that is being pruned, given its row. It returns the job if it was in memory.
func (x *Index) Remove(whole *Row) *Job {
	job, found := x.Jobs.Delete(whole.ID)
	if found && !job.State.Finished() { // A copy may have seen only its beginning.
		x.unindex(job)
		x.removeConstraints(job)
	}
	x.removeClaim(x.claims.byJob[whole.ID])
	x.offerKey(whole.Key())
	queue := x.queue(whole.Queue())
	x.tally(queue, whole, -1)
	queue.pruned.Count(whole, 1)
	x.forgetIfUnused(queue)
	return job
}
