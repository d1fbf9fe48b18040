package props_test

import (
	"time"

	"github.com/rewindq/rewindq/queue"
)

// verify has the queue compare a replay of its log with its checkpoint and its live state.
func (m *machine) verify() { m.must("Verify", m.q.Verify(m.ctx)) }

// rewrite leaves the model alone: no answer may change.
func (m *machine) rewrite() {
	if pick(m.t, "by", "Compact", "Rebuild") == "Compact" {
		m.must("Compact", m.q.Compact(m.ctx))
	} else {
		m.must("Rebuild", m.q.Rebuild(m.ctx))
	}
}

func (m *machine) prune() {
	m.pruneBy(queue.PruneOptions{
		OlderThan: pick(m.t, "older than", time.Hour, 10*time.Minute, time.Second, 0),
		Dead:      pick(m.t, "dead too", false, true),
		DryRun:    pick(m.t, "dry run", false, false, false, true),
	})
}

func (m *machine) pruneBy(options queue.PruneOptions) {
	got, err := m.q.Prune(m.ctx, options)
	var old []*job
	m.setting("Prune", err, func() { old = m.model.prune(options) })
	if err == nil {
		expect(m, "Prune: the number of jobs", got, int64(len(old)))
	}
	if options.DryRun || len(old) == 0 {
		return
	}

	// From the horizon on, the past is as if those jobs had never been.
	for _, then := range m.past {
		then.forget(old)
	}
	for _, e := range m.logged(m.isPruned) {
		m.horizon = max(m.horizon, e.Seq+1)
	}
	_, err = collect(m.q.Events(m.ctx, m.horizon-1))
	m.expectError("Events from below the horizon", err, queue.ErrPruned)
}

func (m *machine) isPruned(e queue.Event) bool {
	_, err := m.model.find(e.Job)
	return e.Job != 0 && err != nil || e.Job == 0 && m.folded.Has(e.Seq)
}

// checkFold sees that an event has deleted only old events of the queue itself. The answers show whether any still counted.
func (m *machine) checkFold(fold *queue.Event) {
	seen.count(aFold)
	m.horizon = max(m.horizon, fold.Folded)
	m.folded = fold.FoldedAway()
	expect(m, "the horizon after a fold", fold.Horizon, m.horizon)
	if age := fold.Time.Sub(m.log[fold.Folded-2].Time); age < 20*time.Minute && !m.setBack {
		m.fail("event %d was folded at the age of %s", fold.Folded-1, age)
	}
	for _, e := range m.logged(func(e queue.Event) bool { return e.Kind == queue.EventPruned && m.isPruned(e) }) {
		for id := range e.Pruned.All() {
			expect(m, "the fold repeats a pruned job", fold.Pruned.Has(id), true)
		}
	}
}
