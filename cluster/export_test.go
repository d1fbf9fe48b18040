package cluster

// StorePart stores the beginning of a batch, as a leader does that then dies.
func (m *Member) StorePart(body []byte) error {
	t := m.node.term.Load()
	t.publishing.Lock()
	defer t.publishing.Unlock()
	defer t.end(errStalled)
	at := *t.position.Load()
	_, err := t.node.stream.publish(t.ctx, at, record{kindPart, at.Head, body})
	return err
}

// Usurp begins a term of which no heartbeat tells, as if the leader were cut off from its peers.
func (m *Member) Usurp() error {
	t := m.node.term.Load()
	at := *t.position.Load()
	_, err := t.node.stream.publish(t.ctx, at, record{kindLead, at.Head, []byte("usurper")})
	return err
}
