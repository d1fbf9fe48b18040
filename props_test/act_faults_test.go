package props_test

import (
	"maps"
	"slices"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/internal/store"
)

func (m *machine) drawFault(steps []store.Step, choices ...progress) *fault {
	return &fault{steps: steps, progress: pick(m.t, "fails", choices...), tearAt: pick(m.t, "tear at", 0.5, 1, 0, 0.1)}
}

// meet lays a fault in the way of an action.
func (m *machine) meet(f *fault, action func()) {
	m.fault = f
	m.disk.next.Store(f)
	defer func() {
		m.fault = nil
		m.disk.next.Store(nil)
	}()
	action()
}

type victims map[string]func()

// commands are the actions that make one call.
func (m *machine) commands() victims {
	all := victims{"enqueue many": m.enqueueMany, "cancel": m.cancel, "retry": m.retry, "prune": m.prune}
	for f, more := range map[feature]victims{
		limits:    {"set a limit": m.setLimit, "pause": m.pauseOrResume},
		schedules: {"set a schedule": m.setSchedule},
		bulk:      {"retry all": m.retryAll, "cancel all": m.cancelAll},
		schemas:   {"set a schema": m.setSchema},
	} {
		if m.uses(f) {
			maps.Copy(all, more)
		}
	}
	return all
}

func (m *machine) drawVictim(from victims) func() {
	return from[pick(m.t, "during", slices.Sorted(maps.Keys(from))...)]
}

// failACommit fails the first commit of another action. A command then happens
// whole or not at all, and a worker carries on as if nothing had gone wrong.
func (m *machine) failACommit() {
	all := m.commands()
	all["start"] = m.start
	if m.uses(schedules) {
		all["tick"] = m.advance
	}
	if len(m.runs) > 0 {
		all["finish"] = m.finish
		if m.uses(steps) {
			all["step"] = m.step
		}
	}
	m.meet(m.drawFault(commits, notBegun, halfDone, allDone), m.drawVictim(all))
}

// failInTheBackground leaves a fault for whichever action next starts or moves the tail.
func (m *machine) failInTheBackground() {
	step := pick(m.t, "step", store.MoveTail, store.MoveTail, store.StartTail)
	if step == store.StartTail {
		m.reopen()
		m.check()
	}
	m.disk.next.Store(m.drawFault([]store.Step{step}, notBegun, allDone))
	if rapid.Bool().Draw(m.t, "at once") {
		m.bustle()
	}
}

func (m *machine) drawRewriteStep() []store.Step {
	return []store.Step{pick(m.t, "step", store.WriteBulk, store.EndTail)}
}

// failARewrite changes no answer, however far the rewrite gets.
func (m *machine) failARewrite() {
	m.meet(m.drawFault(m.drawRewriteStep(), notBegun, allDone), m.tryCompact)
}

func (m *machine) tryCompact() {
	if err := m.q.Compact(m.ctx); m.disk.next.Load() != nil {
		m.must("a Compact that met no fault", err)
	}
}
