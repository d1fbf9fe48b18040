package props_test

// Stories reach corners that single actions, drawn at random, seldom would.

// inTurn checks between steps. None of them may skip: rapid would forget those before.
func (m *machine) inTurn(steps ...func()) {
	for i, step := range steps {
		if i > 0 {
			m.check()
		}
		step()
	}
}

// crashLoop tends to lose the same two jobs twice, and then asks for both.
func (m *machine) crashLoop() {
	m.inTurn(m.start, m.start, m.reopen, m.start, m.start, m.reopen, m.start, m.start)
}

// retryUnderHandler makes a job due while its old handler still runs, and asks for work.
func (m *machine) retryUnderHandler() {
	id := m.drawRun().job.ID
	m.inTurn(func() { m.cancelJob(id) }, func() { m.retryJob(id) }, m.start)
}

// interruptAndFinish ends a handler just after its timeout, or if it has none, a shutdown.
func (m *machine) interruptAndFinish() {
	r := m.drawRun()
	interrupt := func() { m.shutDownRun(r) }
	if left := m.jobOf(r).deadline().Sub(m.model.now); left > 0 {
		interrupt = func() { m.advanceBy(left) }
	}
	m.inTurn(interrupt, func() { m.finishRun(r) })
}
