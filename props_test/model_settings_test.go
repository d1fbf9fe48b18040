package props_test

import (
	"encoding/json"
	"maps"
	"slices"
	"time"

	"github.com/rewindq/rewindq/queue"
)

// A notice is the gist of an event about a setting. Setting the same value again must leave none.
type notice struct {
	Kind queue.Kind
	Name string
}

func (m *model) setPaused(name string, paused bool) {
	kind := queue.EventResumed
	if paused {
		kind = queue.EventPaused
	}
	if !paused && m.queues[name].Paused {
		m.resumed[name] = m.now
	}
	m.changeQueue(name, kind, func(set *queue.QueueSettings) { set.Paused = paused })
}

func (m *model) setLimit(name string, l queue.Limit) {
	if l.Rate > 0 && l.Per == 0 {
		l.Per = time.Second
	}
	stored := queue.StoredLimit{Concurrency: l.Concurrency, Rate: l.Rate, Per: queue.Seconds(l.Per)}
	m.changeQueue(name, queue.EventLimitSet, func(set *queue.QueueSettings) {
		if l.PerKey {
			set.PerKey = stored
		} else {
			set.Limit = stored
		}
	})
}

func (m *model) changeQueue(name string, kind queue.Kind, change func(*queue.QueueSettings)) {
	set := m.queues[name]
	change(&set)
	if set != m.queues[name] {
		m.queues[name], m.notices = set, append(m.notices, notice{kind, name})
	}
}

func (m *model) allSettings() queue.Settings {
	all := queue.Settings{Schemas: map[string]json.RawMessage{}}
	for _, name := range slices.Sorted(maps.Keys(m.queues)) {
		if set := m.queues[name]; set != (queue.QueueSettings{}) {
			set.Queue = name
			all.Queues = append(all.Queues, set)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.schedules)) {
		all.Schedules = append(all.Schedules, m.status(m.schedules[name]))
	}
	for task, text := range m.schemas {
		if text != noSchema {
			all.Schemas[task] = json.RawMessage(text)
		}
	}
	return all
}
