package projection

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/calendar"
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
		return Invalid("a schedule's jobs cannot have a delay, a run time, an idempotency key or parents")
	}
	if err := cmp.Or(CheckName("schedule name", n.Name), CheckName("cron expression", n.Cron), job.Check(now)); err != nil {
		return err
	}
	c, err := calendar.Parse(n.Cron, n.Zone)
	if err != nil {
		return Invalid("%s", CleanText(err.Error(), 1000))
	}
	return checkTime("first run", c.Next(now, now))
}

// A ScheduleStatus describes a schedule that is set.
type ScheduleStatus struct {
	Name    string          `json:"name"`
	Cron    string          `json:"cron"`
	Zone    string          `json:"zone"`
	Task    string          `json:"task"`
	Queue   string          `json:"queue"`
	Payload json.RawMessage `json:"payload"`
	NextRun time.Time       `json:"next_run"` // in the past if no process has had the queue open since
	// Held, if set, says why its payload does not fit its task's schema. It does not fire until one of them changes.
	Held string `json:"held,omitzero"`
}

// A schedule is its schedule_set event, whose NextRun moves on. Because each tick's
// event moves it in the same commit, a tick fires once whatever the restarts.
type schedule struct {
	eventlog.Event
	calendar *calendar.Calendar // parsed when first needed
	held     string             // why its payload does not fit its schema
}

func (l *Live) setSchedule(set eventlog.Event) {
	set.Seq, set.Prev, set.Time, set.Request, set.Continued = 0, 0, time.Time{}, "", false
	l.schedules[set.Schedule], l.nextTick = &schedule{Event: set}, 0
}

// recheckSchedules follows a change to a task's schema.
func (l *Live) recheckSchedules(task string) {
	for _, s := range l.schedules {
		if s.Task != task {
			continue
		}
		s.held = ""
		if err := l.schemas.check(task, s.Payload); err != nil {
			s.held = err.Error()
		}
	}
	l.nextTick = 0
}

// dueAt reports whether the schedule is to fire.
func (s *schedule) dueAt(now time.Time) bool { return s.held == "" && !s.NextRun.After(now) }

func (l *Live) moveSchedule(name string, next time.Time) {
	if s := l.schedules[name]; s != nil {
		s.NextRun, l.nextTick = next, 0
	}
}

// Schedules lists the schedules by name.
func (l *Live) Schedules() []ScheduleStatus {
	all := []ScheduleStatus{}
	for _, name := range slices.Sorted(maps.Keys(l.schedules)) {
		s := l.schedules[name]
		all = append(all, ScheduleStatus{name, s.Cron, s.Zone, s.Task, s.Queue, bytes.Clone(s.Payload), s.NextRun, s.held})
	}
	return all
}

// SkipTicks moves the schedules of a state from [SettingsAt] past the ticks up to now.
func (l *Live) SkipTicks(now time.Time) {
	for name, s := range l.schedules {
		if s.dueAt(now) {
			l.moveSchedule(name, s.tickAfter(now))
		}
	}
}

// NextTick is when the next schedule fires, or zero if there is none.
func (l *Live) NextTick() time.Time {
	if len(l.schedules) == 0 {
		return time.Time{}
	}
	if l.nextTick == 0 {
		l.nextTick = math.MaxInt64
		for _, s := range l.schedules {
			if s.held == "" {
				l.nextTick = min(l.nextTick, s.NextRun.UnixNano())
			}
		}
	}
	return timeOf(l.nextTick)
}

func (s *schedule) tickAfter(now time.Time) time.Time {
	if s.calendar == nil {
		var err error
		s.calendar, err = calendar.ParseStored(s.Cron, s.Zone)
		if err != nil {
			return now.Add(time.Hour) // A zone newer than this build: late is better than never.
		}
	}
	if next := s.calendar.Next(s.NextRun, now); next.Before(latest) {
		return next
	}
	return latest
}

// SetSchedule sets a schedule that has passed [NewSchedule.Check]. Unless its
// calendar changes, its next run stays as it is.
func (d *Decider) SetSchedule(n *NewSchedule) error {
	if err := d.schemas.check(n.Job.Task, n.Job.payload()); err != nil {
		return fmt.Errorf("%w; to change both, set the schema first", err)
	}
	var set eventlog.Event
	n.Job.fill(&set, 0, time.Time{})
	expression, zone := calendar.CutZone(n.Cron)
	set.Kind, set.Schedule = eventlog.ScheduleSet, n.Name
	set.Cron, set.Zone = expression, cmp.Or(n.Zone, zone, "UTC")
	old := d.schedules[n.Name]
	if old != nil && old.Cron == set.Cron && old.Zone == set.Zone {
		set.NextRun = old.NextRun
	} else {
		set.NextRun = d.Now
		set.NextRun = (&schedule{Event: set}).tickAfter(d.Now)
	}
	if old == nil || !reflect.DeepEqual(old.Event, set) {
		d.emit(nil, &set)
	}
	return nil
}

// RemoveSchedule leaves the jobs that the schedule has enqueued.
func (d *Decider) RemoveSchedule(name string) error {
	if d.schedules[name] == nil {
		return Refuse(ErrNotFound, "schedule %q not found", name)
	}
	d.emit(nil, &eventlog.Event{Kind: eventlog.ScheduleRemoved, Schedule: name})
	return nil
}

// TickDue reports whether some schedule's time has come.
func (d *Decider) TickDue() bool {
	next := d.NextTick()
	return !next.IsZero() && !next.After(d.Now)
}

// Tick enqueues one job for each schedule whose time has come, however many ticks it has missed.
func (d *Decider) Tick() {
	if !d.TickDue() {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(d.schedules)) {
		s := d.schedules[name]
		if !s.dueAt(d.Now) {
			continue
		}
		e, next := s.Event, s.tickAfter(d.Now)
		if holder := d.unique[taskKey{s.Task, s.Unique}]; holder != 0 {
			e = eventlog.Event{Kind: eventlog.ScheduleSkipped, Schedule: name, Subject: holder}
		} else {
			e.Kind, e.Job, e.RunAt, e.Cron, e.Zone = eventlog.Enqueued, d.lastJob+1, s.NextRun, "", ""
			e.Seed = d.Seed
		}
		e.NextRun = next
		d.emit(nil, &e)
		d.End()
	}
}

// Tick is the time that a schedule enqueued a job for, or zero if none did.
func Tick(enqueued *eventlog.Event) time.Time {
	if enqueued.Schedule == "" {
		return time.Time{}
	}
	return enqueued.RunAt
}
