package props_test

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/worker"
)

// start has a new worker ask for one job, and leaves its handler running.
func (m *machine) start() {
	p := drawProfile(m.t)
	r := startRun(m.q, p)
	var got delivery
	if r.call = await(m, "a handler to start or RunOnce to return", r.entered); r.call != nil {
		m.runs, got = append(m.runs, r), deliveryOf(r.job)
		m.t.Logf("started %+v", got)
		if slices.ContainsFunc(m.runs, func(other *run) bool { return other != r && other.job.ID == got.Job }) {
			m.fail("job %d is running twice at once", got.Job)
		}
	} else {
		m.must("RunOnce", r.err)
	}

	m.model.announce(p)
	var want delivery
	j := m.model.claim(p)
	if j != nil && !m.model.reject(j, p) {
		want = j.delivery()
	}
	expect(m, "RunOnce: delivery", got, want)
	if r.call == nil {
		expect(m, "RunOnce: whether it ran a job", r.ran, j != nil)
	}
}

// A delivery is what a handler is told of its job.
type delivery struct {
	Job                  int64
	Task, Queue          string
	Attempt, MaxAttempts int
	Payload              order
}

func deliveryOf(j *worker.Job[order]) delivery {
	return delivery{j.ID, j.Task, j.Queue, j.Attempt, j.MaxAttempts, j.Payload}
}

func (j *job) delivery() delivery {
	d := delivery{Job: j.ID, Task: j.Task, Queue: j.Queue, Attempt: j.Attempts, MaxAttempts: j.MaxAttempts}
	_ = json.Unmarshal(j.Payload, &d.Payload) // A job whose payload does not fit has been rejected.
	return d
}

func (m *machine) finish() { m.finishRun(m.drawRun()) }

func (m *machine) finishRun(r *run) {
	e := drawEnding(m.t)
	m.t.Logf("the handler of job %d %s", r.job.ID, e.How)
	m.runs = slices.DeleteFunc(m.runs, func(other *run) bool { return other == r })
	r.ending <- e
	await(m, "RunOnce to return", r.returned)
	m.must("RunOnce", r.err)
	expect(m, "RunOnce: whether it ran a job", r.ran, true)
	m.model.end(m.jobOf(r), e, r.stopped)
}

// drain has a worker succeed at all that it can get, each claim following a report.
func (m *machine) drain() {
	p := drawProfile(m.t)
	var got, want []delivery
	w := newWorker(m.q, p, func(_ context.Context, job *worker.Job[order]) error {
		got = append(got, deliveryOf(job))
		return nil
	})
	ctx, cancel := context.WithTimeout(m.ctx, patience)
	defer cancel()
	m.must("Drain", w.Drain(ctx))

	m.model.announce(p)
	for j := m.model.claim(p); j != nil; j = m.model.claim(p) {
		if !m.model.reject(j, p) {
			want = append(want, j.delivery())
			m.model.end(j, ending{How: succeeds}, nil)
		}
	}
	expect(m, "Drain: deliveries", got, want)
}

func (m *machine) shutDown() { m.shutDownRun(m.drawRun()) }

// shutDownRun tells a worker to stop. Within its grace, its handler must not notice.
func (m *machine) shutDownRun(r *run) {
	r.stopWorker()
	if pick(m.t, "end the grace", true, true, false) {
		r.worker.EndGrace()
		r.expectStop(worker.ErrShutdown)
	}
}

// advance moves the clock on by a round wait, or to the very edge of a deadline.
func (m *machine) advance() {
	steps := slices.Clone(waits[1:])
	for _, j := range m.model.jobs {
		if left := j.deadline().Sub(m.model.now); left > 0 {
			steps = append([]time.Duration{left, left - time.Nanosecond}, steps...)
		}
	}
	m.advanceBy(pick(m.t, "by", steps...))
}

func (m *machine) advanceBy(d time.Duration) {
	m.clock.Advance(d)
	m.model.now = m.clock.Now()
	for _, r := range m.runs {
		if j := m.jobOf(r); j.settings.timeout > 0 && !j.deadline().After(m.model.now) {
			r.expectStop(worker.ErrTimeout)
		}
	}
}

// deadline is when the job's attempt times out, or else when it is due.
func (j *job) deadline() time.Time {
	if j.inHand {
		return j.StartedAt.Add(j.settings.timeout)
	}
	return j.RunAt
}

// expectStop keeps the first cause, as a context does.
func (r *run) expectStop(cause error) {
	if r.stopped == nil {
		r.stopped = cause
	}
}

// checkHandlers sees that just those contexts are cancelled that should be, and why.
func (m *machine) checkHandlers() {
	for _, r := range m.runs {
		what := fmt.Sprintf("the context of job %d", r.job.ID)
		if r.stopped != nil {
			await(m, what+" to end", r.ctx.Done())
		}
		m.expectError(what, context.Cause(r.ctx), r.stopped)
	}
}

func (m *machine) drawRun() *run {
	if len(m.runs) == 0 {
		m.t.Skip("no handler is running")
	}
	return m.runs[rapid.IntRange(0, len(m.runs)-1).Draw(m.t, "run")]
}

func (m *machine) jobOf(r *run) *job {
	j, err := m.model.find(r.job.ID)
	m.must("the job of a running handler", err)
	return j
}
