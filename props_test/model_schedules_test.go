package props_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A calendar is one whose ticks are evenly spaced, so that the model needs no cron parser.
type calendar struct {
	Cron, Zone string
	Period     time.Duration
	Origin     time.Time // any one tick; zero for an interval, which counts from when it is set
}

// A plan is all that a caller says of a schedule.
type plan struct {
	calendar
	name, task, payload string
	settings            settings
}

type schedule struct {
	plan
	next time.Time
}

func (c calendar) tickAfter(anyTick, now time.Time) time.Time {
	return anyTick.Add((now.Sub(anyTick)/c.Period + 1) * c.Period)
}

func (m *model) setSchedule(p plan) error {
	if !m.schemas[p.task].admits(json.RawMessage(p.payload)) {
		return queue.ErrInvalid
	}
	s := m.schedules[p.name]
	if s.plan == p {
		return nil
	}
	if s.calendar != p.calendar {
		s.next = p.tickAfter(cmp.Or(p.Origin, m.now), m.now)
	}
	s.plan = p
	m.schedules[p.name], m.notices = s, append(m.notices, notice{queue.EventScheduleSet, p.name})
	return nil
}

func (m *model) removeSchedule(name string) error {
	if _, isSet := m.schedules[name]; !isSet {
		return queue.ErrNotFound
	}
	delete(m.schedules, name)
	m.notices = append(m.notices, notice{queue.EventScheduleRemoved, name})
	return nil
}

func (m *model) isDue(s schedule) bool { return !s.next.After(m.now) && !m.holdsBack(s) }

func (m *model) tickIsDue() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(m.schedules)), m.isDue)
}

// tick fires each due schedule once.
func (m *model) tick() {
	for _, name := range slices.Sorted(maps.Keys(m.schedules)) {
		s := m.schedules[name]
		if !m.isDue(s) {
			continue
		}
		m.skipIDs()
		r := request{task: s.task, payload: json.RawMessage(s.payload), settings: s.settings}
		r.settings.runAt, s.next = s.next, s.tickAfter(s.next, m.now)
		m.schedules[name] = s
		if m.original(r.task, r.settings) != nil {
			m.notices = append(m.notices, notice{queue.EventScheduleSkipped, name})
		} else {
			m.add(r, queue.Event{Schedule: name, NextRun: s.next})
		}
	}
}

// holdsBack reports whether a schedule's payload does not fit its schema.
func (m *model) holdsBack(s schedule) bool {
	return !m.schemas[s.task].admits(json.RawMessage(s.payload))
}

func (m *model) status(s schedule) queue.ScheduleStatus {
	status := queue.ScheduleStatus{
		Name: s.name, Cron: s.Cron, Zone: cmp.Or(s.Zone, "UTC"), NextRun: s.next,
		Spec: s.settings.spec(s.task, json.RawMessage(s.payload)),
	}
	if m.holdsBack(s) {
		status.Held = anyText
	} else if !s.next.After(m.now) { // A past time can fall within a jump of the clock.
		status.NextRun = s.tickAfter(s.next, m.now)
	}
	return status
}
