package index

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/settings"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

// A rig is an index that numbers and links the events which a test gives it.
type rig struct {
	*Index
	t   *testing.T
	now time.Time
}

func newRig(t *testing.T) *rig { return &rig{New(), t, time.Unix(1e9, 0)} }

func (r *rig) enqueue(spec eventlog.Spec) *Job {
	spec.MaxAttempts = 2
	job, err := r.Create(&eventlog.Event{Seq: r.Seq + 1, Time: r.now, Kind: eventlog.Enqueued, Job: r.LastJob + 1, Spec: spec, RunAt: r.now})
	expect.OK(r.t, err)
	return job
}

func (r *rig) apply(job *Job, events ...eventlog.Event) {
	for _, e := range events {
		e.Seq, e.Time, e.Job, e.Prev, e.RunAt = r.Seq+1, r.now, job.ID, job.Last, r.now
		expect.OK(r.t, r.Apply(job, &e))
	}
}

func (r *rig) set(e eventlog.Event) {
	e.Seq, e.Time = r.Seq+1, r.now
	if settings.IsSetting(e.Kind) {
		e.Prev = r.Settings.Last
	}
	expect.OK(r.t, r.ApplyToQueue(&e))
}
