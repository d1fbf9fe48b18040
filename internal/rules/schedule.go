package rules

import (
	"cmp"
	"fmt"
	"reflect"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/calendar"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/index"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/internal/settings"
)

// A NewSchedule asks for a job at each tick of a calendar.
type NewSchedule struct {
	Name string `json:"name"`
	Cron string `json:"cron"`          // or an interval, as in "@every 90s"
	Zone string `json:"zone,omitzero"` // UTC if unset
	Job  NewJob `json:"job"`
}

// Check refuses a schedule that is malformed or never fires.
func (n *NewSchedule) Check(now time.Time) error {
	job := &n.Job
	if job.Delay != 0 || !job.RunAt.IsZero() || job.Idempotent != "" || len(job.After)+len(job.AfterEntries) > 0 {
		return errs.Invalid("a schedule's jobs cannot have a delay, a run time, an idempotency key or parents")
	}
	if err := cmp.Or(limits.CheckName("schedule name", n.Name), limits.CheckName("cron expression", n.Cron), job.Check(now)); err != nil {
		return err
	}
	c, err := calendar.Parse(n.Cron, n.Zone)
	if err != nil {
		return errs.Invalid("%s", limits.CleanText(err.Error(), 1000))
	}
	return limits.CheckTime("first run", c.Next(now, now))
}

// SetSchedule sets a schedule that has passed [NewSchedule.Check]. Unless its
// calendar changes, its next run stays as it is.
func (r *Rules) SetSchedule(n *NewSchedule) ([]eventlog.Event, error) {
	all, spec := r.State.Summary().Settings, n.Job.spec()
	spec.After = nil
	if err := all.Schemas().Check(spec.Task, spec.Payload); err != nil {
		return nil, fmt.Errorf("%w; to change both, set the schema first", err)
	}
	cron, zone := calendar.CutZone(n.Cron)
	e := eventlog.Event{Kind: eventlog.ScheduleSet, Schedule: n.Name, Cron: cron, Zone: cmp.Or(n.Zone, zone, "UTC"), Spec: spec}
	switch old := all.Schedules[n.Name]; {
	case old == nil || old.Cron != e.Cron || old.Zone != e.Zone:
		e.NextRun = (&settings.Schedule{Cron: e.Cron, Zone: e.Zone, NextRun: r.Now}).TickAfter(r.Now)
	case reflect.DeepEqual(old.Spec, spec):
		return nil, nil
	default:
		e.NextRun = old.NextRun
	}
	return r.of(0, e), nil
}

// RemoveSchedule leaves the jobs that the schedule has enqueued.
func (r *Rules) RemoveSchedule(name string) ([]eventlog.Event, error) {
	if r.State.Summary().Settings.Schedules[name] == nil {
		return nil, errs.Refuse(errs.ErrNotFound, "schedule %q not found", name)
	}
	return r.of(0, eventlog.Event{Kind: eventlog.ScheduleRemoved, Schedule: name}), nil
}

// Tick enqueues one job for a schedule whose time has come, however many ticks it has missed.
func (r *Rules) Tick(name string) []eventlog.Event {
	summary := r.State.Summary()
	s := summary.Settings.Schedules[name]
	next := s.TickAfter(r.Now)
	if holder := r.State.UniqueHolder(index.TaskKey{Task: s.Spec.Task, Key: s.Spec.Unique}); holder != 0 {
		return r.of(0, eventlog.Event{Kind: eventlog.ScheduleSkipped, Schedule: name, NextRun: next, Subject: holder})
	}
	return r.of(summary.LastJob+1, eventlog.Event{
		Kind: eventlog.Enqueued, Schedule: name, NextRun: next, Spec: s.Spec, RunAt: s.NextRun, Seed: r.Seed,
	})
}
