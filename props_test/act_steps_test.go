package props_test

import (
	"context"
	"fmt"

	"github.com/rewindq/rewindq/worker"
)

func (m *machine) step() { m.stepIn(m.drawUndisturbedRun()) }

// drawUndisturbedRun is for Step, which does not wait for the disk once its context has ended.
func (m *machine) drawUndisturbedRun() *run {
	r := m.drawRun()
	if r.stopped != nil {
		m.t.Skip("the handler has been told to stop")
	}
	return r
}

func (m *machine) stepIn(r *run) {
	s := step{pick(m.t, "step", "charge", "ship"), pick(m.t, "word", words...), pick(m.t, "fails", false, false, false, true)}
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	var got stepOutcome
	got.Value, got.Err = worker.Step(ctx, r.job, s.Name, func() (string, error) {
		if got.Called = true; s.Fails {
			return "", errStepFailed
		}
		return s.Value, nil
	})
	what, want := fmt.Sprintf("job %d: Step %+v", r.job.ID, s), m.model.step(m.jobOf(r), s)
	m.t.Logf("%s: %+v", what, got)
	if r.stopped == nil || want.Err != nil || !want.Called {
		m.expectError(what, got.Err, want.Err)
	}
	got.Err = want.Err
	expect(m, what, got, want)
}

// stepInTwoAttempts ends an attempt after a step, and steps again in whichever attempt starts next.
func (m *machine) stepInTwoAttempts() {
	r := m.drawUndisturbedRun()
	id := r.job.ID
	stepAndFinish := func() {
		m.stepIn(r)
		m.finishRun(r)
	}
	m.inTurn(
		func() { m.stepIn(r) },
		pick(m.t, "then", stepAndFinish, m.reopen, func() { m.inTurn(func() { m.cancelJob(id) }, stepAndFinish) }),
		func() { m.retryJob(id) },
		m.disturb,
		func() {
			if next := m.startFor(profile{Name: "ada", Tasks: []string{r.job.Task}, Queues: []string{r.job.Queue}}); next != nil {
				m.check()
				m.stepIn(next)
			}
		},
	)
}
