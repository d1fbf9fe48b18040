package props_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// start has a new worker ask for one job, and leaves its handler running.
func (m *machine) start() { m.startFor(drawProfile(m.t)) }

// startFor returns nil if no handler started.
func (m *machine) startFor(p profile) *run {
	seen.count(aCommand)
	r := startRun(m.q, p)
	var got delivery
	r.call = await(m, "a handler to start or RunOnce to return", r.entered)
	if r.call != nil {
		m.runs, got = append(m.runs, r), deliveryOf(m.ctx, r.job)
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
		want = m.model.delivery(j)
	}
	expect(m, "RunOnce: delivery", got, want)
	if r.call == nil {
		expect(m, "RunOnce: whether it ran a job", r.ran, j != nil)
		return nil
	}
	return r
}

// A delivery is what a handler is told of its job.
type delivery struct {
	Job                  int64
	Task, Queue, Key     string
	Attempt, MaxAttempts int
	Payload              order
	Parents              []int64
	ParentResults        []string
	ParentIsGone         bool
}

func deliveryOf(ctx context.Context, j *worker.Job[order]) delivery {
	results, err := worker.ParentResults[string](ctx, j)
	return delivery{j.ID, j.Task, j.Queue, j.Key, j.Attempt, j.MaxAttempts, j.Payload, j.ParentIDs, results, errors.Is(err, queue.ErrNotFound)}
}

func (m *model) delivery(j *job) delivery {
	d := delivery{j.ID, j.Task, j.Queue, j.Key, j.Attempts, j.MaxAttempts, order{}, j.After, m.parentResults(j), false}
	_ = json.Unmarshal(j.Payload, &d.Payload) // A job whose payload does not fit has been rejected.
	return d
}

func (m *machine) finish() { m.finishRun(m.drawRun()) }

func (m *machine) finishRun(r *run) {
	seen.count(aCommand)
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
	m.model.announce(p)
	for j := m.model.claim(p); j != nil; j = m.model.claim(p) {
		if !m.model.reject(j, p) {
			want = append(want, m.model.delivery(j))
			m.model.end(j, ending{How: returnsResult, Text: fmt.Sprint(j.ID)}, nil)
		}
	}

	w := newWorker(m.q, p, func(ctx context.Context, job *worker.Job[order]) error {
		seen.count(aCommand)
		got = append(got, deliveryOf(ctx, job))
		return job.SetResult(fmt.Sprint(job.ID))
	})
	ctx, cancel := context.WithTimeout(m.ctx, patience)
	defer cancel()
	// Drain would wait for a rate, on a clock that stands still.
	throttled := m.model.throttles(p)
	for ran := throttled; ran; {
		var err error
		ran, err = w.RunOnce(ctx)
		m.must("RunOnce", err)
	}
	if !throttled {
		m.must("Drain", w.Drain(ctx))
	}
	m.must("the time that draining took", ctx.Err())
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

func (m *machine) drawJob(what string, wanted func(*job) bool) *job {
	jobs := m.model.where(wanted)
	if len(jobs) == 0 {
		m.t.Skip("there is no " + what)
	}
	return jobs[rapid.IntRange(0, len(jobs)-1).Draw(m.t, what)]
}

func (m *machine) jobOf(r *run) *job {
	j, err := m.model.find(r.job.ID)
	m.must("the job of a running handler", err)
	return j
}
