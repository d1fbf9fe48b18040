package props_test

import "github.com/rewindq/rewindq/queue"

func (m *machine) drawKeyedJob() *job {
	return m.drawJob("job with a unique or idempotency key", func(j *job) bool { return j.Unique != "" || j.Idempotent != "" })
}

func (m *machine) enqueueAgain() { m.enqueueLike(m.drawKeyedJob()) }

// enqueueLike asks twice in one batch for a job with j's task and keys.
func (m *machine) enqueueLike(j *job) {
	r := m.plainRequest()
	r.task = j.Task
	if j.Unique != "" {
		r.setUnique(j.Unique)
	}
	if j.Idempotent != "" {
		r.setIdempotent(j.Idempotent)
	}
	m.enqueueBatch(r, r)
}

// retryAfterSuccessor retries a job whose unique key has passed to another.
func (m *machine) retryAfterSuccessor() {
	j := m.drawKeyedJob()
	m.inTurn(func() { m.cancelJob(j.ID) }, func() { m.enqueueLike(j) }, m.disturb, func() { m.retryJob(j.ID) })
}

func (m *machine) enqueueAgainAfterPrune() {
	j := m.drawKeyedJob()
	again := func() { m.enqueueLike(j) }
	m.inTurn(func() { m.cancelJob(j.ID) }, func() { m.pruneBy(queue.PruneOptions{Dead: true}) }, m.disturb, again, m.disturb, again)
}
