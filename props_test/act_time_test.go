package props_test

import (
	"slices"
	"time"

	"github.com/rewindq/rewindq/worker"
)

func (m *machine) advance() { m.advanceBy(m.drawWait()) }

// drawWait gives a round wait, or one to the very edge of a deadline, a rate's window or a tick.
func (m *machine) drawWait() time.Duration {
	var edges []time.Time
	for _, j := range m.model.jobs {
		edges = append(edges, j.deadline())
	}
	for _, name := range scheduleNames {
		edges = append(edges, m.model.schedules[name].next)
	}
	for _, start := range m.model.starts {
		edges = append(edges, m.model.expiry(start))
	}
	choices := slices.Clone(waits[1:])
	for _, edge := range edges {
		if left := edge.Sub(m.model.now); left > 0 {
			choices = append([]time.Duration{left, left - time.Nanosecond}, choices...)
		}
	}
	return pick(m.t, "by", choices...)
}

// setClockBack avoids the two things that no promise covers: whether a job stays due
// that fell due by waiting, and what a rate makes of starts that time passes again.
func (m *machine) setClockBack() {
	by := pick(m.t, "by", time.Minute, time.Second, time.Nanosecond, time.Hour, 48*time.Hour)
	then := m.model.now.Add(-by)
	if m.model.first(func(j *job) bool { return j.dueAt(m.model.now) && !j.dueAt(then) }) != nil ||
		slices.ContainsFunc(m.model.starts, func(s ratedStart) bool { return then.Sub(s.at) < time.Hour }) {
		m.t.Skip("the outcome is not promised")
	}
	seen.count("the clock set back")
	m.setBack = true
	m.moveClock(-by)
}

func (m *machine) moveClock(d time.Duration) {
	seen.count(aCommand)
	m.clock.Advance(d)
	m.model.now = m.clock.Now()
}

func (m *machine) advanceBy(d time.Duration) {
	m.moveClock(d)
	m.awaitTicks()
	for _, r := range m.runs {
		if j := m.jobOf(r); j.settings.timeout > 0 && !j.deadline().After(m.model.now) {
			r.expectStop(worker.ErrTimeout)
		}
	}
}

// deadline is when the job's attempt times out, or else when it is due.
func (j *job) deadline() time.Time {
	if j.inHand {
		return j.StartedAt.Add(j.settings.timeout)
	}
	return j.RunAt
}
