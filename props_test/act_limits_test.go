package props_test

import (
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/queue"
)

func (m *machine) pauseOrResume() {
	m.setPaused(pick(m.t, "queue", queueNames...), rapid.Bool().Draw(m.t, "pause"))
}

func (m *machine) setPaused(name string, paused bool) {
	call := m.q.Resume
	if paused {
		call = m.q.Pause
	}
	m.setting(fmt.Sprintf("pause %s: %t", name, paused), call(m.ctx, name), func() { m.model.setPaused(name, paused) })
}

func (m *machine) setLimit() { m.setLimitOf(pick(m.t, "queue", queueNames...)) }

func (m *machine) setLimitOf(name string) {
	limit := queue.Limit{
		Concurrency: pick(m.t, "concurrency", 0, 2, 1, 0),
		Rate:        pick(m.t, "rate", 0, 1, 2, 3),
		PerKey:      m.uses(keys) && rapid.Bool().Draw(m.t, "per key"),
	}
	if limit.Rate > 0 {
		limit.Per = pick(m.t, "per", time.Minute, 0, time.Hour)
	}
	if !m.model.remembers(name, max(limit.Per, time.Second)) { // No promise says what such a rate would count.
		limit.Rate, limit.Per = 0, 0
	}
	m.setting(fmt.Sprintf("SetLimit(%s, %+v)", name, limit), m.q.SetLimit(m.ctx, name, limit), func() { m.model.setLimit(name, limit) })
}

// runIntoALimit gives a queue more work than its new limit may allow, and sees that the limit outlasts upheaval.
func (m *machine) runIntoALimit() {
	r := m.plainRequest()
	r.setQueue(pick(m.t, "queue", queueNames...))
	if m.uses(keys) {
		r.setKey(pick(m.t, "key", keyNames...))
	}
	work := pick(m.t, "work", m.start, m.drain)
	m.inTurn(
		func() { m.setLimitOf(r.settings.queue) },
		func() { m.enqueueBatch(slices.Repeat([]request{r}, 4)...) },
		work, work, pick(m.t, "meanwhile", m.advance, m.prune), m.disturb, work, m.explain,
	)
}
