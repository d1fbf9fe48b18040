package props_test

// verify has the queue compare a replay of its log with its checkpoint and its live state.
func (m *machine) verify() { m.must("Verify", m.q.Verify(m.ctx)) }
