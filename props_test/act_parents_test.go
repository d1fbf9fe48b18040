package props_test

import (
	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/queue"
)

// enqueueGraph adds chains, fans and diamonds.
func (m *machine) enqueueGraph() {
	batch := make([]request, rapid.IntRange(2, 4).Draw(m.t, "jobs"))
	for i := range batch {
		batch[i] = m.plainRequest()
		m.drawKeys(&batch[i])
		for range min(i, 2) {
			batch[i].addParentEntry(rapid.IntRange(0, i-1).Draw(m.t, "entry"))
		}
	}
	m.enqueueBatch(batch...)
}

// healAPipeline cancels a waiting job or its parent, and retries both in either order.
func (m *machine) healAPipeline() {
	child := m.drawJob("waiting job", func(j *job) bool { return j.is(queue.Waiting) })
	ids := []int64{m.model.awaited(child)[0].ID, child.ID}
	cancelled, first := pick(m.t, "cancel", ids...), pick(m.t, "retry first", 0, 1)
	m.inTurn(
		func() { m.cancelJob(cancelled) },
		pick(m.t, "meanwhile", m.disturb, m.drain, m.prune),
		func() { m.retryJob(ids[first]) },
		func() { m.retryJob(ids[1-first]) },
		m.explain, m.drain,
	)
}
