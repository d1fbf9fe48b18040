package settings

import (
	"bytes"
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

	calendar *calendar.Calendar // parsed when first needed
	held     string             // why its payload does not fit its schema
}

func (s *Schedule) status(name string) projection.ScheduleStatus {
	status := projection.ScheduleStatus{Name: name, Cron: s.Cron, Zone: s.Zone, Spec: s.Spec, NextRun: s.NextRun, Held: s.held}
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

// MoveSchedule sets the next run of a schedule, if there is one of that name.
func (s *Settings) MoveSchedule(name string, next time.Time) {
	if schedule := s.Schedules[name]; schedule != nil {
		schedule.NextRun = next
		s.nextTick = time.Time{}
	}
}

// NextTick is when the next schedule fires, or zero if there is none.
func (s *Settings) NextTick() time.Time {
	if len(s.Schedules) == 0 || !s.nextTick.IsZero() {
		return s.nextTick
	}
	s.nextTick = limits.Latest
	for _, schedule := range s.Schedules {
		if schedule.held == "" && schedule.NextRun.Before(s.nextTick) {
			s.nextTick = schedule.NextRun
		}
	}
	return s.nextTick
}

// DueSchedules names the schedules that are to fire, in order.
func (s *Settings) DueSchedules(now time.Time) (names []string) {
	if s.NextTick().After(now) {
		return nil
	}
	for name, schedule := range s.Schedules {
		if schedule.held == "" && !schedule.NextRun.After(now) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
