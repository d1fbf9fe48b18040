package props_test

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rewindq/rewindq/queue"
)

func (m *machine) checkSettings(when string, v view, model *model) {
	got, err := v.Settings(m.ctx)
	m.must(when+": Settings", err)
	// Empty and nil mean the same.
	got.Queues, got.Schedules = slices.Collect(slices.Values(got.Queues)), slices.Collect(slices.Values(got.Schedules))
	for i := range got.Schedules {
		got.Schedules[i].Held = fitted(got.Schedules[i].Held, anyText)
	}
	got.Schemas = maps.Collect(maps.All(got.Schemas))
	expect(m, when+": Settings", got, model.allSettings())
}

func (m *machine) checkNotices() {
	var got []notice
	for _, e := range m.log {
		switch e.Kind {
		case queue.EventPaused, queue.EventResumed, queue.EventLimitSet, queue.EventSchemaSet,
			queue.EventScheduleSet, queue.EventScheduleRemoved, queue.EventScheduleSkipped:
			got = append(got, notice{e.Kind, cmp.Or(e.Schedule, e.Queue, e.Task)})
		}
	}
	expect(m, "the events about settings", got, m.model.notices)
}
