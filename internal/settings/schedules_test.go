package settings_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/internal/settings"
	"github.com/rewindq/rewindq/internal/testkit/expect"
)

func TestTheNextTicksAreThoseOfTheReport(t *testing.T) {
	s, random := settings.New(), rand.New(rand.NewPCG(1, 2))
	now := time.Unix(10, 0).UTC()
	for range 2000 {
		e := &eventlog.Event{
			Schedule: fmt.Sprint(random.IntN(6)), NextRun: time.Unix(random.Int64N(20), 0).UTC(),
			Spec:   eventlog.Spec{Task: fmt.Sprint(random.IntN(3)), Payload: []byte("1")},
			Schema: []byte([]string{"", "true", "false"}[random.IntN(3)]),
		}
		switch random.IntN(5) {
		case 0:
			s.MoveSchedule(e.Schedule, e.NextRun)
		case 1:
			stored := expect.Must(json.Marshal(s))
			s = settings.New()
			expect.OK(t, json.Unmarshal(stored, s))
			s.Restore()
		default:
			e.Kind = []eventlog.Kind{eventlog.ScheduleRemoved, eventlog.SchemaSet, eventlog.ScheduleSet}[random.IntN(3)]
			if e.Kind != eventlog.ScheduleSet || s.Schemas().Check(e.Task, e.Payload) == nil {
				s.Apply(e)
			}
		}
		var next time.Time
		var due []string
		for _, schedule := range s.Report().Schedules {
			held := s.Schemas().Check(schedule.Task, schedule.Payload) != nil
			expect.Equal(t, "held", schedule.Held != "", held)
			if !held && (next.IsZero() || schedule.NextRun.Before(next)) {
				next = schedule.NextRun
			}
			if !held && !schedule.NextRun.After(now) {
				due = append(due, schedule.Name)
			}
		}
		expect.Equal(t, "the next tick", s.NextTick(), next)
		expect.Equal(t, "the due schedules", s.DueSchedules(now), due)
	}
}

func TestSchemasThatWereHandedOutDoNotChange(t *testing.T) {
	s := settings.New()
	s.Apply(&eventlog.Event{Kind: eventlog.SchemaSet, Spec: eventlog.Spec{Task: "a"}, Schema: []byte("false")})
	before := s.Schemas()
	s.Apply(&eventlog.Event{Kind: eventlog.SchemaSet, Spec: eventlog.Spec{Task: "a"}})
	s.Apply(&eventlog.Event{Kind: eventlog.SchemaSet, Spec: eventlog.Spec{Task: "b"}, Schema: []byte("false")})
	expect.Says(t, before.Check("a", []byte("1")), "does not fit")
	expect.OK(t, before.Check("b", []byte("1")))
}
