package props_test

import (
	"os"

	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/internal/store/wal"
)

// crash goes on from a copy of the files as they are, and may fail the recovery's own commit.
func (m *machine) crash() {
	m.disk.crash()
	m.reopenAfter(func() {
		m.must("reboot", m.disk.reboot())
		if pick(m.t, "the recovery fails", false, false, true) {
			m.disk.next.Store(m.drawFault([]store.Step{store.EndTail}, notBegun, allDone))
		}
	})
	m.disk.next.Store(nil)
}

// crashDuring has the process die in one of the steps of an action, or else after it.
func (m *machine) crashDuring(action func(), f *fault) {
	f.fatal = true
	m.meet(f, action)
	m.crash()
}

func (m *machine) crashInACommit() {
	m.crashDuring(m.drawVictim(m.commands()), m.drawFault(commits, notBegun, halfDone, allDone))
}

func (m *machine) crashInARewrite() {
	m.crashDuring(m.tryCompact, m.drawFault(m.drawRewriteStep(), notBegun, allDone))
}

// crashInTheBackground keeps the queue busy until its tail starts or moves.
func (m *machine) crashInTheBackground() {
	if pick(m.t, "step", store.MoveTail, store.MoveTail, store.StartTail) == store.MoveTail {
		m.crashDuring(m.bustle, m.drawFault([]store.Step{store.MoveTail}, halfDone, notBegun, allDone))
		return
	}
	m.inTurn(m.reopen, func() { m.crashDuring(m.bustle, m.drawFault([]store.Step{store.StartTail}, allDone, notBegun)) })
}

const bustlingQueue = "bustling"

// bustle makes enough commits in a row for the log to start its tail.
func (m *machine) bustle() {
	for range 9 {
		m.setPaused(bustlingQueue, !m.model.queues[bustlingQueue].Paused)
		if m.disk.hasCrashed() {
			return
		}
	}
}

// keepBusy gives each new owner a tail, which restarts would otherwise leave little time for.
func (m *machine) keepBusy() {
	if m.busy && !m.hasTail() && m.bustled != m.q {
		m.bustle()
		m.check()
		if !m.hasTail() { // Its start was failed, and this owner will not try again soon.
			m.bustled = m.q
		}
	}
}

func (m *machine) hasTail() bool {
	_, err := os.Stat(m.path() + wal.Suffix)
	return err == nil
}
