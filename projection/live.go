package projection

import (
	"fmt"
	"iter"

	"github.com/tidwall/btree"

	"github.com/rewindq/rewindq/eventlog"
)

// An Archive gives back what has left memory: see [eventlog.Reader].
type Archive interface {
	Chain(last int64, scratch []eventlog.Event) ([]eventlog.Event, error)
	Events(from int64) iter.Seq2[*eventlog.Event, error]
	Get(eventlog.Table, eventlog.Key, eventlog.Record) (bool, error)
	Scan(table eventlog.Table, from eventlog.Key, down bool) iter.Seq[eventlog.Stored]
}

// Live is the state that the log leads to. It holds the unfinished jobs and
// those changed since the last checkpoint, so its size follows the backlog and
// not the history. It is not safe for concurrent use.
type Live struct {
	seq, lastJob int64
	checkpointed int64 // the seq of the last checkpoint
	snapshotted  int64 // the seq of the last snapshot
	lastMissing  int64 // the last seq that a replay has skipped
	jobs         btree.Map[int64, *entry]
	changed      []*entry
	queues       map[string]*namedQueue
	announced    map[string]*announcement // by task
	totals       totals
	lastSkip     int64 // the seq of the latest event that skipped ids after a restore
	claims       claims
	index        index
	requests     requests
	now          int64 // the latest time that an event or Advance has brought

	unique     map[taskKey]int64 // the unfinished job that holds each
	idempotent idempotency
	keys       map[string]*keyLine
	dependents map[int64]*dependents // by parent
	pins       pins
	rates      rates

	lastSetting int64
	schedules   map[string]*schedule
	nextTick    int64 // the earliest of their next runs, or 0 if that must be worked out again
	schemas     *Schemas
	activity    activity // since the last checkpoint
	pruning     pruning

	// Observe, if set, is told of each change to a job.
	Observe func(before, after Row)
}

// An entry is a job in memory.
type entry struct {
	Row
	queue       *namedQueue
	lane        *lane // set while it can be claimed
	place       place
	shelf       shelf // where the last checkpoint put it
	changed     bool
	parentsDone int32 // how many of its first parents are known to have succeeded
}

// NewLive returns the state of an empty log.
func NewLive() *Live {
	return &Live{
		queues:     map[string]*namedQueue{},
		announced:  map[string]*announcement{},
		totals:     newTotals(),
		pins:       pins{},
		claims:     newClaims(),
		index:      newIndex(),
		unique:     map[taskKey]int64{},
		idempotent: idempotency{unfiled: map[string]int64{}},
		keys:       map[string]*keyLine{},
		dependents: map[int64]*dependents{},
		rates:      rates{windows: map[windowKey]*window{}},
		schedules:  map[string]*schedule{},
		schemas:    &Schemas{},
		requests:   requests{recent: map[string]Request{}},
	}
}

// Seq is the number of the last event applied.
func (l *Live) Seq() int64 { return l.seq }

// LastJob is the highest job id given out.
func (l *Live) LastJob() int64 { return l.lastJob }

// Apply moves the state on by the log's next event. After an error the state is useless.
func (l *Live) Apply(e *eventlog.Event, archive Archive) error {
	if e.Seq > l.seq+1 {
		l.lastMissing = e.Seq - 1
	} else if e.Seq <= l.seq {
		return fmt.Errorf("%w: event %d follows event %d", eventlog.ErrDamaged, e.Seq, l.seq)
	}
	if e.Job == 0 {
		return l.applyToQueue(e)
	}
	job, _ := l.jobs.Get(e.Job)
	if job == nil && e.Prev != 0 {
		var err error
		job, err = l.recall(e.Prev, archive)
		if err != nil {
			return err
		}
	}
	return l.applyToJob(job, e)
}

// NeedsArchive reports whether applying e would read the archive.
func (l *Live) NeedsArchive(e *eventlog.Event) bool {
	if e.Prev == 0 || e.Job == 0 {
		return false
	}
	_, found := l.jobs.Get(e.Job)
	return !found
}

func (l *Live) applyToQueue(e *eventlog.Event) error {
	l.passed(e)
	switch e.Kind {
	case eventlog.Announced:
		l.announced[e.Task] = &announcement{Seq: e.Seq, Seen: e.Time.UnixNano()}
	case eventlog.IDsSkipped:
		l.lastJob = max(l.lastJob, e.NextJob-1)
		if e.Reason == eventlog.ReasonRestore {
			l.lastSkip = e.Seq
		}
	case eventlog.Settled:
		l.settle(e.Subject)
	case eventlog.Pruned:
		l.pruning.Horizon, l.pruning.LastPrune, l.lastJob = e.Horizon, e.Seq, max(l.lastJob, e.NextJob-1)
		l.totals.set(e.Totals)
		for name, next := range e.NextRuns {
			l.moveSchedule(name, next)
		}
	case eventlog.ScheduleSkipped:
		l.moveSchedule(e.Schedule, e.NextRun)
	default:
		if !isSetting(e.Kind) || e.Prev != l.lastSetting {
			return fmt.Errorf("%w: event %d (%s) names no job, and is not the next setting", eventlog.ErrDamaged, e.Seq, e.Kind)
		}
		l.applySetting(e)
	}
	return nil
}

// applyToJob applies e to job, which is nil if e creates it.
func (l *Live) applyToJob(job *entry, e *eventlog.Event) error {
	l.passed(e)
	if job == nil {
		return l.create(e)
	}
	before := job.Row
	l.unindex(job)
	if err := job.apply(e); err != nil {
		return err
	}
	job.queue.tally.count(&before, -1)
	if ends := job.State.Finished(); ends && !before.State.Finished() {
		l.unbind(job)
	} else if !ends && before.State.Finished() {
		l.bind(job)
	}
	if pinned := pinsParents(job.State); pinned != pinsParents(before.State) {
		l.pins.set(&job.Row, pinned)
	}
	l.totals.count(&job.Row, e)
	l.idempotent.add(e)
	l.applyToClaim(job, e)
	l.conclude(job, before)
	return nil
}

func (l *Live) create(e *eventlog.Event) error {
	if e.Job <= l.lastJob {
		return fmt.Errorf("%w: event %d reuses job id %d", eventlog.ErrDamaged, e.Seq, e.Job)
	}
	job := &entry{}
	if err := job.apply(e); err != nil {
		return err
	}
	l.lastJob = e.Job
	l.admit(job)
	l.bind(job)
	l.totals.count(&job.Row, e)
	l.idempotent.add(e)
	if e.Schedule != "" {
		l.moveSchedule(e.Schedule, e.NextRun)
	}
	l.conclude(job, Row{})
	return nil
}

// conclude enters a job that has just changed wherever it now belongs.
func (l *Live) conclude(job *entry, before Row) {
	job.queue.tally.count(&job.Row, 1)
	l.markChanged(job)
	l.reindex(job)
	if l.Observe != nil {
		l.Observe(before, job.Row)
	}
}

func (l *Live) passed(e *eventlog.Event) {
	l.seq = e.Seq
	l.setTime(e.Time.UnixNano())
	l.activity.count(e)
	if e.Request != "" {
		l.requests.add(e.Request, Request{Seq: e.Seq})
	}
}

func (l *Live) admit(job *entry) {
	job.queue = l.queue(job.Queue())
	l.jobs.Load(job.ID, job)
}

func (l *Live) markChanged(job *entry) {
	if !job.changed {
		job.changed, l.changed = true, append(l.changed, job)
	}
}

// recall brings a finished job back into memory until the next checkpoint.
func (l *Live) recall(last int64, archive Archive) (*entry, error) {
	events, err := archive.Chain(last, nil)
	if err != nil {
		return nil, err
	}
	row, err := FoldRow(events)
	if err != nil {
		return nil, err
	}
	if !row.State.Finished() {
		return nil, fmt.Errorf("%w: the checkpoint lacks the %s job %d", eventlog.ErrDerived, row.State, row.ID)
	}
	job := &entry{Row: row, shelf: shelfFor(row.State)}
	l.admit(job)
	l.markChanged(job)
	return job, nil
}
