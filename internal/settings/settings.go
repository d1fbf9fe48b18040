// Package settings folds the events that set a queue's pauses, limits, schedules, schemas and retention.
package settings

import (
	"bytes"
	"encoding/json"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/btree"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/projection"
)

// Settings is the fold. Its exported fields are what a checkpoint stores.
type Settings struct {
	Last        int64                      `json:"last"` // the Seq of the latest event that changed one
	Retention   projection.Retention       `json:"retention"`
	Queues      map[string]Queue           `json:"queues"`
	Schedules   map[string]*Schedule       `json:"schedules"`
	SchemaTexts map[string]json.RawMessage `json:"schemas"` // by task
	// Sources holds the Seq of the latest event on each subject.
	Sources map[Subject]int64 `json:"sources"`

	compilers   compilers
	schemas     *Schemas                      // a copy of compilers
	ticking     *btree.BTreeG[*Schedule]      // those that are not held, by their next run
	schedulesOf map[string]map[*Schedule]bool // by task
}

// A Queue is what has been set on one named queue.
type Queue struct {
	Paused    bool           `json:"paused,omitzero"`
	ResumedAt int64          `json:"resumed_at,omitzero"` // when its last pause ended, in nanoseconds
	Limit     eventlog.Limit `json:"limit,omitzero"`
	PerKey    eventlog.Limit `json:"per_key,omitzero"`
}

// Holds reports whether the queue is paused or limited.
func (q Queue) Holds() bool { return q != Queue{ResumedAt: q.ResumedAt} }

// New returns the settings of an empty log.
func New() *Settings {
	return &Settings{
		Sources: map[Subject]int64{}, Queues: map[string]Queue{}, Schedules: map[string]*Schedule{}, SchemaTexts: map[string]json.RawMessage{}, schemas: &Schemas{},
		ticking: btree.NewBTreeGOptions(ticksSooner, btree.Options{NoLocks: true}), schedulesOf: map[string]map[*Schedule]bool{},
	}
}

// Restore follows the decoding of stored settings.
func (s *Settings) Restore() {
	for name, schedule := range s.Schedules {
		s.addSchedule(name, schedule)
	}
	for task, text := range s.SchemaTexts {
		s.setSchema(task, text)
	}
}

// IsSetting reports whether events of a kind change a setting. Each names the one before as its Prev.
func IsSetting(kind eventlog.Kind) bool {
	switch kind {
	case eventlog.RetentionSet, eventlog.Paused, eventlog.Resumed, eventlog.LimitSet,
		eventlog.ScheduleSet, eventlog.ScheduleRemoved, eventlog.SchemaSet:
		return true
	}
	return false
}

// Apply takes an event for which [IsSetting] holds.
func (s *Settings) Apply(e *eventlog.Event) {
	s.Last = e.Seq
	for _, subject := range SubjectsOf(e) {
		s.Sources[subject] = e.Seq
	}
	switch e.Kind {
	case eventlog.RetentionSet:
		s.Retention = projection.Retention{OlderThan: e.OlderThan, Dead: e.Dead}
	case eventlog.Paused, eventlog.Resumed, eventlog.LimitSet:
		s.setQueue(e.Queue, s.Queues[e.Queue].after(e))
	case eventlog.ScheduleSet:
		s.removeSchedule(e.Schedule)
		s.addSchedule(e.Schedule, &Schedule{Cron: e.Cron, Zone: e.Zone, Spec: e.Spec, NextRun: e.NextRun})
	case eventlog.ScheduleRemoved:
		s.removeSchedule(e.Schedule)
	case eventlog.SchemaSet:
		s.setSchema(e.Task, e.Schema)
	}
}

func (s *Settings) setQueue(name string, q Queue) {
	s.Queues[name] = q
	if q == (Queue{}) {
		delete(s.Queues, name)
	}
}

func (q Queue) after(e *eventlog.Event) Queue {
	switch {
	case e.Kind == eventlog.Paused:
		q.Paused = true
	case e.Kind == eventlog.Resumed:
		q.Paused, q.ResumedAt = false, e.Time.UnixNano()
	case e.PerKey:
		q.PerKey = e.Limit
	default:
		q.Limit = e.Limit
	}
	return q
}

// At returns the settings at the time now, given the kept events that had changed one by then. It passes over other events.
func At(events iter.Seq2[*eventlog.Event, error], now time.Time) (*Settings, error) {
	s := New()
	for e, err := range events {
		if err != nil {
			return nil, err
		}
		if e.Kind == eventlog.SchemaSet { // A schedule that it holds has ticked until then.
			s.tickUntil(e.Time)
		}
		if IsSetting(e.Kind) {
			s.Apply(e)
		}
	}
	s.tickUntil(now)
	return s, nil
}

func (s *Settings) tickUntil(now time.Time) {
	for _, name := range s.DueSchedules(now) {
		s.MoveSchedule(name, s.Schedules[name].TickAfter(now))
	}
}

// Report returns a copy that shares no memory with s.
func (s *Settings) Report() projection.Settings {
	report := projection.Settings{
		Retention: s.Retention, Queues: []projection.QueueSettings{},
		Schedules: []projection.ScheduleStatus{}, Schemas: map[string]json.RawMessage{},
	}
	for _, name := range slices.Sorted(maps.Keys(s.Queues)) {
		if q := s.Queues[name]; q.Holds() {
			report.Queues = append(report.Queues, projection.QueueSettings{Queue: name, Paused: q.Paused, Limit: q.Limit, PerKey: q.PerKey})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Schedules)) {
		report.Schedules = append(report.Schedules, s.Schedules[name].status())
	}
	for task, text := range s.SchemaTexts {
		report.Schemas[task] = bytes.Clone(text)
	}
	return report
}
