package props_test

import "pgregory.net/rapid"

// crowdAKey lines jobs of several queues and tasks up behind one key, and asks for more than may run.
func (m *machine) crowdAKey() {
	key := pick(m.t, "key", keyNames...)
	batch := make([]request, rapid.IntRange(2, 3).Draw(m.t, "jobs"))
	for i := range batch {
		batch[i] = m.plainRequest()
		batch[i].task = pick(m.t, "task", handledTasks...)
		batch[i].setQueue(pick(m.t, "queue", queueNames...))
		batch[i].setKey(key)
	}
	m.inTurn(func() { m.enqueueBatch(batch...) }, m.start, m.start, m.cancel, m.start, m.explain)
}
