// Package checkpoint keeps the index in step with the tables that are derived from the log,
// so that opening a queue replays little and memory holds only its backlog.
package checkpoint

import (
	"fmt"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
)

// Live is the state that the log leads to: the index, and what the tables lack since the
// last checkpoint. It is not safe for concurrent use.
type Live struct {
	*index.Index
	// Observe, if set, is told of each change to a job.
	Observe func(before, after *index.Row)

	checkpointed int64 // the Seq of the last checkpoint
	snapshotted  int64 // the Seq of the last snapshot
	lastMissing  int64 // the last Seq that a replay has skipped
	changed      []*index.Job
	requests     requests
	idempotent   idempotency
	pins         pins
	activity     activity
	savedStarts  []savedStarts
}

// New returns the state of an empty log.
func New() *Live {
	return &Live{
		Index: index.New(), pins: pins{},
		idempotent: idempotency{buffered: map[string]int64{}}, requests: requests{recent: map[string]Request{}},
	}
}

// Apply moves the state on by the log's next event. After an error the state is useless.
// It uses the reader only if [Live.NeedsReader] says so.
func (l *Live) Apply(e *eventlog.Event, r archive.Reader) (err error) {
	var job *index.Job
	if e.Job != 0 && e.Prev != 0 {
		job, _ = l.Jobs.Get(e.Job)
		if job == nil {
			job, err = l.reload(e.Prev, r)
		}
	}
	if err != nil {
		return err
	}
	return l.ApplyTo(job, e)
}

// NeedsReader reports whether e belongs to a job that has left memory.
func (l *Live) NeedsReader(e *eventlog.Event) bool {
	_, found := l.Jobs.Get(e.Job)
	return e.Job != 0 && e.Prev != 0 && !found
}

// ApplyTo is [Live.Apply] for a caller that has the event's job, which is nil if there is none yet.
func (l *Live) ApplyTo(job *index.Job, e *eventlog.Event) (err error) {
	if e.Seq <= l.Seq {
		return fmt.Errorf("%w: event %d follows event %d", errs.ErrDamaged, e.Seq, l.Seq)
	}
	if e.Seq > l.Seq+1 {
		l.lastMissing = e.Seq - 1
	}
	l.activity.count(e)
	if e.Request != "" {
		l.requests.add(e.Request, Request{Seq: e.Seq})
	}
	if e.Job == 0 {
		return l.ApplyToQueue(e)
	}
	var before index.Row
	if job == nil {
		job, err = l.Create(e)
	} else {
		before = job.Row
		err = l.Index.Apply(job, e)
	}
	if err != nil {
		return err
	}
	if pinned := pinsParents(job.State); pinned != pinsParents(before.State) {
		l.pins.set(&job.Row, pinned)
	}
	l.idempotent.add(e)
	l.markChanged(job)
	if l.Observe != nil {
		l.Observe(new(before), &job.Row)
	}
	return nil
}

func (l *Live) markChanged(job *index.Job) {
	if !job.Changed {
		job.Changed = true
		l.changed = append(l.changed, job)
	}
}

// Job returns a job with its whole row. A finished one stays in memory until the next checkpoint.
func (l *Live) Job(id int64, r archive.Reader) (*index.Job, error) {
	if job, found := l.Jobs.Get(id); found {
		return job, nil
	}
	row, err := l.Row(id, r)
	if err != nil {
		return nil, err
	}
	return l.reload(row.Last, r)
}

// reload brings a finished job back into memory, given its latest event.
func (l *Live) reload(last int64, r archive.Reader) (*index.Job, error) {
	events, err := r.Chain(last, nil)
	if err != nil {
		return nil, err
	}
	row, err := index.Fold(events)
	if err != nil {
		return nil, err
	}
	if !row.State.Finished() {
		return nil, fmt.Errorf("%w: the checkpoint lacks the %s job %d", errs.ErrDerived, row.State, row.ID)
	}
	job := &index.Job{Row: row, Table: tableFor(row.State)}
	l.Load(job)
	l.markChanged(job)
	return job, nil
}

// CheckGaps fails if a replay has skipped events that no pruned event accounts
// for. Only a replay that has reached the end of the log can tell.
func (l *Live) CheckGaps() error {
	if l.lastMissing != 0 && l.lastMissing >= l.Horizon {
		return fmt.Errorf("%w: event %d is missing", errs.ErrDamaged, l.lastMissing)
	}
	return nil
}
