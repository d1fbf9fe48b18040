package props_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"pgregory.net/rapid"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func (m *machine) enqueue() {
	r := m.drawEntry(0)
	// The options are split between the task and the call, whose own come later and win.
	split := rapid.IntRange(0, len(r.options)).Draw(m.t, "options of the task")
	task := queue.NewTask[json.RawMessage](r.task, r.options[:split]...)
	job, err := task.Enqueue(m.ctx, m.q, r.payload, r.options[split:]...)
	m.enqueued([]request{r}, []queue.Job{job}, err)
}

func (m *machine) enqueueMany() {
	requests := make([]request, rapid.IntRange(2, 6).Draw(m.t, "jobs"))
	for i := range requests {
		requests[i] = m.drawEntry(i)
	}
	m.enqueueBatch(requests...)
}

func (m *machine) enqueueBatch(requests ...request) {
	var batch []queue.Request
	for _, r := range requests {
		batch = append(batch, r.public())
	}
	jobs, err := m.q.EnqueueMany(m.ctx, batch)
	m.enqueued(requests, jobs, err)
}

func (m *machine) enqueued(requests []request, got []queue.Job, err error) {
	var want []queue.Job
	m.command("Enqueue", err, func() (err error) {
		want, err = m.model.enqueue(requests)
		return err
	})
	if err == nil {
		expect(m, "Enqueue: the number of jobs", len(got), len(want))
		for i := range got {
			m.expectJob(fmt.Sprintf("Enqueue: entry %d", i), got[i], want[i])
		}
	}
}

func (m *machine) retry() {
	m.retryJob(drawID(m.t, m.model, func(j *job) bool { return j.is(queue.Dead, queue.Cancelled, queue.Retrying) }))
}

func (m *machine) retryJob(id int64) {
	m.command(fmt.Sprintf("Retry(%d)", id), m.q.Retry(m.ctx, id), func() error { return m.model.retry(id, 0) })
}

func (m *machine) cancel() {
	m.cancelJob(drawID(m.t, m.model, func(j *job) bool { return j.is(queue.Running) }))
}

func (m *machine) cancelJob(id int64) {
	m.command(fmt.Sprintf("Cancel(%d)", id), m.q.Cancel(m.ctx, id), func() error { return m.model.cancel(id) })
	m.expectCancelledHandlers()
}

func (m *machine) expectCancelledHandlers() {
	for _, r := range m.runs {
		if !m.jobOf(r).is(queue.Running) {
			r.expectStop(worker.ErrCancelled)
		}
	}
}

// setting is a command that is never refused.
func (m *machine) setting(what string, got error, inModel func()) {
	m.command(what, got, func() error {
		inModel()
		return nil
	})
}

// command gives the model the command that the queue has answered with got.
func (m *machine) command(what string, got error, inModel func() error) {
	m.t.Logf("%s: %v", what, got)
	if !strings.Contains(what, bustlingQueue) {
		seen.count(aCommand)
	}
	if !m.isInjected(got) {
		m.expectError(what, got, inModel())
	} else if m.disk.landed.Load() > m.landed {
		m.must(what+" was stored, but in the model", inModel())
	}
	m.landed = m.disk.landed.Load()
}

// isInjected reports whether a fault accounts for the error of a write.
func (m *machine) isInjected(err error) bool {
	return errors.Is(err, queue.ErrOutcomeUnknown) && (m.fault != nil || m.disk.moveFailed.Swap(false))
}
