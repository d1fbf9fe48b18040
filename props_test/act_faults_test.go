package props_test

import (
	"maps"
	"slices"

	"pgregory.net/rapid"
)

// reopen is a clean restart if no handler is running, and otherwise loses their jobs.
func (m *machine) reopen() { m.reopenAfter(func() {}) }

func (m *machine) reopenAfter(whileClosed func()) {
	for _, r := range m.runs {
		m.model.lose(m.jobOf(r))
	}
	m.closing(m.crash)
	whileClosed()
	m.must("reopen", m.open())
}

// disturb may make the queue derive its state anew, in any of the ways that it can.
func (m *machine) disturb() {
	ways := []func(){func() {}, m.rewrite, m.reopen, m.restore}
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
		m.nextCommit.Store(&fault{})
		defer m.nextCommit.Store(nil)
	}
	closeOwner()
}

// crash closes the queue under its workers, so that it never hears how their jobs end.
func (m *machine) crash() {
	runs, err := m.runs, m.close()
	m.runs = nil
	for _, r := range runs {
		r.ending <- ending{How: succeeds}
		await(m, "RunOnce to return from a closed queue", r.returned)
	}
	m.must("Close", err)
}

// failACommit fails the first commit of another action. A command then happens
// whole or not at all, and a worker carries on as if nothing had gone wrong.
func (m *machine) failACommit() {
	victims := map[string]func(){
		"finish": m.finish, "start": m.start, "enqueue many": m.enqueueMany, "cancel": m.cancel, "retry": m.retry,
	}
	for f, more := range map[feature]map[string]func(){
		limits:    {"set a limit": m.setLimit, "pause": m.pauseOrResume},
		schedules: {"set a schedule": m.setSchedule, "tick": m.advance},
		steps:     {"step": m.step},
		bulk:      {"retry all": m.retryAll, "cancel all": m.cancelAll},
		schemas:   {"set a schema": m.setSchema},
	} {
		if m.uses(f) {
			maps.Copy(victims, more)
		}
	}
	if len(m.runs) == 0 {
		delete(victims, "finish")
		delete(victims, "step")
	}
	victim := victims[pick(m.t, "during", slices.Sorted(maps.Keys(victims))...)]
	m.fault = &fault{lands: rapid.Bool().Draw(m.t, "the commit lands")}
	m.nextCommit.Store(m.fault)
	defer func() {
		m.fault = nil
		m.nextCommit.Store(nil)
	}()
	victim()
}
