package props_test

import (
	"pgregory.net/rapid"
)

// reopen is a clean restart if no handler is running, and otherwise loses their jobs.
func (m *machine) reopen() { m.reopenAfter(func() {}) }

func (m *machine) reopenAfter(whileClosed func()) {
	for _, r := range m.runs {
		m.model.lose(m.jobOf(r), len(m.runs) > 1)
	}
	m.closing(m.abandon)
	whileClosed()
	m.must("reopen", m.open())
}

// disturb may make the queue derive its state anew, in any of the ways that it can.
func (m *machine) disturb() {
	if m.holdsBack() {
		return
	}
	ways := []func(){func() {}, m.rewrite, m.reopen, m.crash, m.restore}
	if m.role == asGuest {
		ways = append(ways, m.changeOwner)
	}
	pick(m.t, "disturbance", ways...)()
}

// changeOwner leaves the model alone: not even a running job may notice.
func (m *machine) changeOwner() {
	h := pick(m.t, "heir", aNewcomer, eitherOfTwo, theGuest)
	m.closing(func() { m.must("change the owner", m.replaceOwner(m.ctx, h)) })
}

// closing may deny the owner its last checkpoint, as a kill would, so that the next must replay.
func (m *machine) closing(closeOwner func()) {
	if rapid.Bool().Draw(m.t, "without a last checkpoint") {
		m.disk.next.Store(&fault{steps: commits, progress: notBegun})
	}
	defer m.disk.next.Store(nil)
	closeOwner()
}

// abandon closes the queue under its workers, so that it never hears how their jobs end.
func (m *machine) abandon() {
	runs, err := m.runs, m.close()
	m.runs = nil
	for _, r := range runs {
		r.ending <- ending{How: succeeds}
		await(m, "RunOnce to return from a closed queue", r.returned)
	}
	if !m.disk.hasCrashed() {
		m.must("Close", err)
	}
}
