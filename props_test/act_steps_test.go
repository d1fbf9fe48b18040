package props_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/rewindq/rewindq/worker"
)

func (m *machine) step() { m.stepIn(m.drawRun()) }

func (m *machine) stepIn(r *run) { m.stepAround(r, func() {}) }

// stepAround calls meanwhile from within the step, if that runs.
func (m *machine) stepAround(r *run, meanwhile func()) {
	seen.count(aCommand)
	stopped := r.stopped
	s := step{pick(m.t, "step", "charge", "ship"), pick(m.t, "word", words...), pick(m.t, "fails", false, false, false, true)}
	ctx, cancel := context.WithTimeout(r.ctx, patience)
	defer cancel()
	var got stepOutcome
	got.Value, got.Err = worker.Step(ctx, r.job, s.Name, func() (string, error) {
		meanwhile()
		got.Called = true
		if s.Fails {
			return "", errStepFailed
		}
		return s.Value, nil
	})
	what, want := fmt.Sprintf("job %d: Step %+v", r.job.ID, s), m.model.step(m.jobOf(r), s, stopped)
	m.t.Logf("%s: %+v", what, got)
	// If its context ends meanwhile, Step need not wait to hear that the value is stored.
	if want.Err != nil || r.stopped == nil || !want.Called || !errors.Is(got.Err, r.stopped) {
		m.expectError(what, got.Err, want.Err)
	}
	got.Err = want.Err
	expect(m, what, got, want)
}

// stepInTwoAttempts ends an attempt after a step, and steps again in whichever attempt starts next.
func (m *machine) stepInTwoAttempts() {
	r := m.drawRun()
	id := r.job.ID
	finish := func() { m.finishRun(r) }
	cancelWithinAStep := func() {
		m.stepAround(r, func() { m.cancelJob(id) })
		finish()
	}
	m.inTurn(
		func() { m.stepIn(r) },
		pick(m.t, "then", finish, m.reopen, cancelWithinAStep),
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
