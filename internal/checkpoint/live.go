// Package checkpoint keeps the index in step with the tables that are derived from the log,
// so that opening a queue replays little and memory holds only its backlog.
package checkpoint

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/archive"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/projection"
)

// Live is the state that the log leads to: the index, and what the tables lack since the
// last checkpoint. It is not safe for concurrent use.
type Live struct {
	*index.Index
	// Observe, if set, is told of each change to a job. The state then trusts no table, and reads only events.
	Observe func(before, after *index.Row)

	checkpointed int64 // the Seq of the last checkpoint
	snapshotted  int64 // the Seq of the last snapshot
	lastMissing  int64 // the last Seq that a replay has skipped
	closing      bool  // the next checkpoint is the last
	spans
	marks       index.Rows
	names       names
	requests    requests
	idempotent  idempotency
	pins        pins
	activity    activity
	savedStarts []savedStarts

	finished FinishedRows
	before   index.Row // for Observe
	scratch  index.Rows
	spanJobs []*index.Job
}

// New returns the state of an empty log.
func New() *Live {
	return &Live{
		Index: index.New(), spans: spans{firstLoose: 1, nextLoose: 1}, names: names{}, pins: pins{},
		idempotent: idempotency{buffered: map[string]int64{}}, requests: requests{recent: map[string]Request{}},
	}
}

// Apply moves the state on by the log's next event. After an error the state is useless.
// It reads only if the event's job has left memory.
func (l *Live) Apply(e *eventlog.Event, read archive.Source) error {
	if e.Job == 0 || e.Prev == 0 {
		return l.ApplyTo(nil, e)
	}
	if job, found := l.Jobs.Get(e.Job); found {
		return l.ApplyTo(job, e)
	}
	return read(func(r archive.Reader) error {
		job, err := l.reloadFor(e, r)
		if err != nil {
			return err
		}
		return l.ApplyTo(job, e)
	})
}

var noJob index.Job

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
	var before projection.State
	if l.Observe != nil {
		l.before = cmp.Or(job, &noJob).Row
	}
	if job == nil {
		job, err = l.Create(e)
	} else {
		before = job.State
		err = l.Index.Apply(job, e)
	}
	if err != nil {
		return err
	}
	if pinned := pinsParents(job.State); pinned != pinsParents(before) {
		l.pins.set(&job.Row, pinned)
	}
	l.idempotent.add(e)
	l.markChanged(job, before)
	if before == "" {
		l.names.add(&job.Row)
	}
	if job.Events%markEvery == 0 {
		l.marks = append(l.marks, job.WithoutLists())
	}
	if l.Observe != nil {
		l.Observe(&l.before, &job.Row)
	}
	return nil
}

// Job returns a job. A finished one then stays in memory until its row has been stored again.
func (l *Live) Job(id int64, r archive.Reader) (*index.Job, error) {
	if job, found := l.Jobs.Get(id); found {
		return job, nil
	}
	row, err := l.Row(id, r)
	if err != nil {
		return nil, err
	}
	return l.reload(&row), nil
}

// reload brings a finished job back into memory.
func (l *Live) reload(row *index.Row) *index.Job {
	job := &index.Job{Row: *row}
	l.Load(job)
	l.markChanged(job, job.State)
	return job
}

// reloadFor is for an event whose job has left memory.
func (l *Live) reloadFor(e *eventlog.Event, r archive.Reader) (*index.Job, error) {
	if l.Observe == nil {
		if job, err := l.Job(e.Job, r); !errors.Is(err, errs.ErrNotFound) {
			return job, err
		}
	}
	seqs, err := seqsBetween(0, e.Prev, r)
	if err != nil {
		return nil, err
	}
	row, err := applyAll(index.Row{}, seqs, e.Prev, r)
	if err != nil {
		return nil, err
	}
	if l.Observe == nil || !row.State.Finished() {
		return nil, fmt.Errorf("%w: the checkpoint lacks the %s job %d", errs.ErrDerived, row.State, row.ID)
	}
	return l.reload(&row), nil
}

// CheckGaps fails if a replay has skipped events that no pruned event accounts
// for. Only a replay that has reached the end of the log can tell.
func (l *Live) CheckGaps() error {
	if l.lastMissing != 0 && l.lastMissing >= l.Horizon {
		return fmt.Errorf("%w: event %d is missing", errs.ErrDamaged, l.lastMissing)
	}
	return nil
}
