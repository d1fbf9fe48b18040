package index

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/projection"
)

// links are the Seqs of events that most jobs do not have. Copies of a row share them, so they are replaced and never changed.
type links struct {
	failed  int64 // its latest failure
	moved   int64 // the latest event that is no note, if notes have followed it
	steps   []int64
	indexed []int64
}

var noLinks links

func (r *Row) linked() *links { return cmp.Or(r.links, &noLinks) }

// link comes before the row's Last moves on to e.
func (r *Row) link(e *eventlog.Event) {
	indexed := e.Request != "" || e.Idempotent != "" || e.Schedule != ""
	if e.Kind == eventlog.Enqueued {
		r.firstIsIndexed = indexed
		return
	}
	if !indexed && e.Kind != eventlog.Failed && e.Kind != eventlog.Noted && r.linked().moved == 0 {
		return
	}
	l := *r.linked()
	l.moved = 0
	switch e.Kind {
	case eventlog.Noted:
		l.moved = r.Moved()
	case eventlog.Failed:
		l.failed = e.Seq
	}
	if e.Note == eventlog.NoteStep {
		l.steps = append(l.steps, e.Seq)
	}
	if indexed {
		l.indexed = append(l.indexed, e.Seq)
	}
	r.links = &l
	if l.failed == 0 && l.moved == 0 && len(l.steps)+len(l.indexed) == 0 {
		r.links = nil
	}
}

// Failed is the Seq of the job's latest failure, or 0.
func (r *Row) Failed() int64 { return r.linked().failed }

// Moved is the Seq of the job's latest event that is not a note.
func (r *Row) Moved() int64 { return cmp.Or(r.linked().moved, r.Last) }

// Steps are the Seqs of the events that record the job's steps.
func (r *Row) Steps() []int64 { return slices.Clip(r.linked().steps) }

// Indexed are the Seqs of the job's events that name a request, an idempotency key or a schedule. Tables refer to those, so pruning must read them.
func (r *Row) Indexed() []int64 {
	if r.firstIsIndexed {
		return append([]int64{r.First}, r.linked().indexed...)
	}
	return slices.Clip(r.linked().indexed)
}

// WithoutLists returns a copy whose size does not grow with its history or its parents. It is only good for reading the past.
func (r *Row) WithoutLists() Row {
	short := *r
	short.links = &links{failed: r.linked().failed, moved: r.linked().moved}
	short.constraints = constraintsOf(r.Key(), r.Unique(), nil)
	return short
}

// Job returns what the fold of the job's events would. It reads at most four of them.
func (r *Row) Job(read func(seq int64, e *eventlog.Event) error) (job projection.Job, _ error) {
	var finished int64
	if r.State.Finished() {
		finished = r.Moved()
	}
	var e eventlog.Event
	for _, seq := range [...]int64{r.First, r.claimed, r.Failed(), finished} {
		if seq == 0 {
			continue
		}
		if err := read(seq, &e); err != nil {
			return projection.Job{}, err
		}
		if e.Job != r.ID || seq == r.First && job.Apply(&e) != nil {
			return projection.Job{}, fmt.Errorf("%w: its row leads to event %d, of job %d", errs.ErrDerived, seq, e.Job)
		}
		switch seq {
		case r.claimed:
			job.Worker, job.StartedAt = e.Worker, e.Time
		case r.Failed():
			job.LastError = e.Error
		case finished:
			job.Result, job.FinishedAt = e.Result, e.Time
		}
	}
	job.State, job.Attempts, job.MaxAttempts = r.State, int(r.Attempts), int(r.MaxAttempts)
	job.RunAt, job.UpdatedAt = TimeOf(r.RunAt), TimeOf(r.ChangedAt)
	return job, nil
}
