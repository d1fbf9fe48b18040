package props_test

import (
	"maps"
	"slices"

	"github.com/rewindq/rewindq/queue"
)

// seq is the number of the last event read.
func (m *machine) seq() int64 { return int64(len(m.log)) }

func (m *machine) logged(keep func(queue.Event) bool) []queue.Event {
	return slices.DeleteFunc(slices.Clone(m.log), func(e queue.Event) bool { return !keep(e) })
}

// readLog audits and returns the events since its last call.
func (m *machine) readLog() []queue.Event {
	news, err := collect(m.q.Events(m.ctx, m.seq()+1))
	m.must("Events", err)
	for _, e := range news {
		m.t.Logf("event: job %d %s %s%s", e.Job, e.Kind, e.Cause, e.Reason)
		expect(m, "Events: the next Seq", e.Seq, m.seq()+1)
		m.log = append(m.log, e)
		if e.Folded != 0 {
			m.checkFold(&e)
		}
		if err := m.audit.admit(e); err != nil {
			m.fail("job %d: %v", e.Job, err)
		}
	}
	return news
}

// checkNews sees that the log and the model tell one story.
func (m *machine) checkNews(news []queue.Event) {
	changed := map[int64]bool{}
	for _, e := range news {
		changed[e.Job] = true
	}
	for _, id := range slices.Sorted(maps.Keys(changed)) {
		m.checkGet("now", m.q, m.model, id)
		m.checkHistory(id)
	}

	var claimed []int64
	var announced []string
	for _, e := range m.log {
		switch e.Kind {
		case queue.EventClaimed:
			claimed = append(claimed, e.Job)
		case queue.EventAnnounced:
			announced = append(announced, e.Task)
		}
	}
	expect(m, "the order of claims", claimed, m.model.claimed)
	expect(m, "the announced tasks", slices.Sorted(slices.Values(announced)), slices.Sorted(maps.Keys(m.model.announced)))
	m.checkNotices()
}
