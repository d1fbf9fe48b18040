package props_test

import (
	"fmt"
	"time"
	_ "time/tzdata" // The machine may have no zones of its own.

	"github.com/rewindq/rewindq/queue"
)

var (
	scheduleNames = []string{"digest", "sweep"}
	aMidnight     = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	calendars     = []calendar{
		{Cron: queue.Every(time.Minute), Period: time.Minute},
		{Cron: queue.Every(70 * time.Minute), Period: 70 * time.Minute},
		{Cron: "*/10 * * * *", Period: 10 * time.Minute, Origin: aMidnight},
		{Cron: "0 * * * *", Period: time.Hour, Origin: aMidnight},
		{Cron: "0 * * * *", Zone: "Asia/Kolkata", Period: time.Hour, Origin: aMidnight.Add(30 * time.Minute)},
	}
)

// setSchedule may set the same again later, as an application does at each start.
func (m *machine) setSchedule() {
	r := drawRequest(m.t, time.Time{}, scheduleOptions)
	m.drawKeys(&r)
	if r.settings.unique == "" && m.sometimes(schedules, "skips ticks") {
		r.setUnique(keyNames[0])
	}
	p := plan{pick(m.t, "calendar", calendars...), pick(m.t, "name", scheduleNames...), r.task, string(r.payload), r.settings}
	set := func() {
		err := m.q.SetSchedule(m.ctx, queue.Schedule{Name: p.name, Cron: p.Cron, Zone: p.Zone, Job: r.public()})
		m.command(fmt.Sprintf("SetSchedule(%s, %s %s)", p.name, p.Cron, p.Zone), err, func() error { return m.model.setSchedule(p) })
		m.awaitTicks() // It may have been held.
	}
	set()
	if m.fault == nil && m.sometimes(schedules, "set it again") {
		m.check()
		m.inTurn(m.advance, m.disturb, set)
	}
}

func (m *machine) removeSchedule() {
	name := pick(m.t, "name", scheduleNames...)
	m.command("RemoveSchedule "+name, m.q.RemoveSchedule(m.ctx, name), func() error { return m.model.removeSchedule(name) })
}

// awaitTicks follows a move of the clock. The queue's own timer fires when it likes,
// but no write, not even one that changes nothing, may overtake a tick.
func (m *machine) awaitTicks() {
	if !m.model.tickIsDue() {
		return
	}
	defer m.model.tick()
	write := func() error { return m.q.Resume(m.ctx, "never paused") }
	err := write()
	if m.isInjected(err) {
		err = write()
	}
	m.must("a write after a tick", err)
}

// beDown lets time pass while no process has the queue open.
func (m *machine) beDown() {
	// The first restart keeps lost jobs apart from ticks, as no order between them is promised.
	m.inTurn(m.reopen, func() {
		m.reopenAfter(func() { m.moveClock(m.drawWait()) })
		m.awaitTicks()
	})
}

// pruneTicks deletes the jobs whose events say where their schedules stand.
func (m *machine) pruneTicks() {
	m.inTurn(m.advance, func() { m.cancelAllBy(queue.Filter{}, false) }, func() { m.pruneBy(queue.PruneOptions{Dead: true}) }, m.disturb, m.advance)
}
