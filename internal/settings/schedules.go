package settings

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/calendar"
	"github.com/rewindq/rewindq/internal/limits"
	"github.com/rewindq/rewindq/projection"
)

// A Schedule enqueues a job at each tick. The tick's event moves NextRun in the same
// commit, so a tick fires once whatever the restarts.
type Schedule struct {
	Cron    string        `json:"cron"`
	Zone    string        `json:"zone"`
	Spec    eventlog.Spec `json:"spec"`
	NextRun time.Time     `json:"next_run"`

	name     string
	calendar *calendar.Calendar // parsed when first needed
	held     string             // why its payload does not fit its schema
}

func (s *Schedule) status() projection.ScheduleStatus {
	status := projection.ScheduleStatus{Name: s.name, Cron: s.Cron, Zone: s.Zone, Spec: s.Spec, NextRun: s.NextRun, Held: s.held}
	status.Payload = bytes.Clone(status.Payload)
	status.Headers = maps.Clone(status.Headers)
	return status
}

// TickAfter returns the schedule's first tick after now.
func (s *Schedule) TickAfter(now time.Time) time.Time {
	if s.calendar == nil {
		parsed, err := calendar.ParseStored(s.Cron, s.Zone)
		if err != nil {
			return now.Add(time.Hour) // A zone newer than this build: late is better than never.
		}
		s.calendar = parsed
	}
	if next := s.calendar.Next(s.NextRun, now); next.Before(limits.Latest) {
		return next
	}
	return limits.Latest
}

func ticksSooner(a, b *Schedule) bool {
	return cmp.Or(a.NextRun.Compare(b.NextRun), cmp.Compare(a.name, b.name)) < 0
}

func (s *Settings) addSchedule(name string, schedule *Schedule) {
	schedule.name = name
	s.Schedules[name] = schedule
	s.ticking.Set(schedule)
	task := schedule.Spec.Task
	if s.schedulesOf[task] == nil {
		s.schedulesOf[task] = map[*Schedule]bool{}
	}
	s.schedulesOf[task][schedule] = true
}

func (s *Settings) removeSchedule(name string) {
	schedule := s.Schedules[name]
	if schedule == nil {
		return
	}
	delete(s.Schedules, name)
	s.ticking.Delete(schedule)
	task := schedule.Spec.Task
	delete(s.schedulesOf[task], schedule)
	if len(s.schedulesOf[task]) == 0 {
		delete(s.schedulesOf, task)
	}
}

// holdMisfits holds those of a task's schedules whose payload does not fit its schema, and lets the others tick.
func (s *Settings) holdMisfits(task string) {
	for schedule := range s.schedulesOf[task] {
		if err := s.schemas.Check(task, schedule.Spec.Payload); err != nil {
			schedule.held = err.Error()
			s.ticking.Delete(schedule)
		} else {
			schedule.held = ""
			s.ticking.Set(schedule)
		}
	}
}

// MoveSchedule sets the next run of a schedule, if there is one of that name.
func (s *Settings) MoveSchedule(name string, next time.Time) {
	schedule := s.Schedules[name]
	if schedule == nil {
		return
	}
	s.ticking.Delete(schedule)
	schedule.NextRun = next
	if schedule.held == "" {
		s.ticking.Set(schedule)
	}
}

// NextTick is when the next schedule fires, or zero if none will.
func (s *Settings) NextTick() time.Time {
	if first, found := s.ticking.Min(); found {
		return first.NextRun
	}
	return time.Time{}
}

// DueSchedules names the schedules that are to fire, in the order of their names.
func (s *Settings) DueSchedules(now time.Time) (names []string) {
	s.ticking.Scan(func(schedule *Schedule) bool {
		if schedule.NextRun.After(now) {
			return false
		}
		names = append(names, schedule.name)
		return true
	})
	slices.Sort(names)
	return names
}

// Held describes those of a task's schedules whose payload does not fit its schema, in the order of their names.
func (s *Settings) Held(task string) (held []projection.ScheduleStatus) {
	for schedule := range s.schedulesOf[task] {
		if schedule.held != "" {
			held = append(held, schedule.status())
		}
	}
	slices.SortFunc(held, func(a, b projection.ScheduleStatus) int { return cmp.Compare(a.Name, b.Name) })
	return held
}
