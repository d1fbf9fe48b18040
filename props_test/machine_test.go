package props_test

import (
	"context"
	"fmt"
	"os"
	"slices"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/eventlog"
	"github.com/rewindq/rewindq/queue"
)

// A machine does each action to both the real queue and the model.
type machine struct {
	*rig
	t     *rapid.T
	ctx   context.Context
	model *model

	features []feature    // those that this run uses
	busy     bool         // whether it keeps the tail in use
	calm     bool         // see [upheaval]
	bustled  *queue.Queue // the handle for which that was tried in vain

	runs    []*run // whose handlers have not returned
	fault   *fault // that the action in progress is to meet
	landed  int64  // the commits that the model has accounted for
	setBack bool   // whether the clock ever was
	log     []queue.Event
	folded  eventlog.IDSet // where the queue's own events are gone
	horizon int64          // pruning has left gaps in the log below this seq
	audit   audit
	uids    map[int64]string
	past    []moment // after each action
}

func newMachine(t *rapid.T, role role) *machine {
	rig, err := newRig(role, pick[int64](t, "checkpoint every", 5, 1, 16, 8192))
	if err != nil {
		t.Fatal(err)
	}
	m := &machine{rig: rig, t: t, ctx: t.Context(), model: newModel(rig.clock.Now()), audit: audit{}, uids: map[int64]string{}}
	m.model.badFrames = &m.disk.badFrames
	m.features, m.busy = pickSome(t, allFeatures), pick(t, "busy", true, true, true, false)
	t.Cleanup(func() {
		defer os.RemoveAll(m.dir)
		m.disk.next.Store(nil)
		m.abandon()
	})
	m.calm = pick(t, "calm", false, false, true) || *calmFlag
	m.must("open", m.open())
	return m
}

func (m *machine) play(actions []action) {
	for _, f := range m.features {
		actions = slices.Concat(actions, featureActions[f])
	}
	choices := map[string]func(*rapid.T){"": func(*rapid.T) {
		m.check()
		m.keepBusy()
	}}
	for i, a := range actions {
		for repeat := range a.weight { // Repeat has no weights, and orders actions by name.
			choices[fmt.Sprintf("%d.%02d %s", repeat, i, a.name)] = func(*rapid.T) { m.act(a) }
		}
	}
	m.t.Repeat(choices)

	// However short the sequence, its outcome meets the costly checks too.
	for _, last := range []func(){m.verify, m.ask, m.lookBack, m.export, m.readBackup, m.reopen, m.verify} {
		last()
		m.check()
	}
	for _, j := range m.model.jobs {
		m.checkHistory(j.ID)
	}
}

func (m *machine) act(a action) {
	hadTail := m.hasTail()
	a.do(m) // It does not return if it is skipped.
	seen.count(anAction)
	if hadTail {
		seen.count(anActionOnTail)
	}
}

// check runs after every action.
func (m *machine) check() {
	news := m.readLog()
	m.checkAnswers("now", m.q, m.model, m.seq())
	m.checkNews(news)
	m.checkHandlers()
	m.checkTotals()
	m.remember(news)
	m.landed = m.disk.landed.Load()
}
