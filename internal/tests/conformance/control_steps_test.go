package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// twoSteps is a handler whose result is the values that do gave for its steps.
func twoSteps(do func(step string) (string, error)) worker.Handler {
	return func(ctx context.Context, job *rawJob) error {
		var values []string
		for _, name := range []string{"charge", "ship"} {
			value, err := worker.Step(ctx, job, name, func() (string, error) { return do(name) })
			if err != nil {
				return err
			}
			values = append(values, value)
		}
		return job.SetResult(values)
	}
}

func stepsGiving(value string) worker.Handler {
	return twoSteps(func(string) (string, error) { return value, nil })
}

func (q *rig) stepsOf(id int64) (steps []string) {
	q.t.Helper()
	for _, change := range q.history(id) {
		if change.Note == queue.NoteStep {
			steps = append(steps, change.Text+"="+string(change.Value))
		}
	}
	return steps
}

func TestARetryAndARerunSkipFinishedSteps(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil, queue.MaxAttempts(1))
		q.drain(q.workerFor("task", twoSteps(func(step string) (string, error) {
			if step == "ship" {
				return "lost", errBoom
			}
			return "first", nil
		})))
		q.restart()

		rerun, seq := q.get(1).Result, q.stats().Seq
		q.ok(q.workerFor("task", stepsGiving("rerun")).Rerun(q.ctx, 1, worker.ResultTo(&rerun)))
		equal(t, "the rerun's result", string(rerun), `["first","rerun"]`)
		equal(t, "events after the rerun", q.stats().Seq, seq)

		q.ok(q.Retry(q.ctx, 1))
		q.drain(q.workerFor("task", stepsGiving("second")))
		equal(t, "the result", string(q.get(1).Result), `["first","second"]`)
		equal(t, "steps", q.stepsOf(1), []string{`charge="first"`, `ship="second"`})
	})
}

func TestAFinishedStepSurvivesAKill(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		q.killDuring("steps", false)
		q.start(q.workerFor("task", stepsGiving("survivor")))
		equal(t, "the result", string(q.wait(1).Result), `["child","survivor"]`)
		q.expectStory(1, "enqueued claimed failed:lost retried claimed succeeded")
	}, briefLease)
}

func TestACancelKeepsTheStepInProgressAndStartsNoOther(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		q.drain(q.workerFor("task", func(ctx context.Context, job *rawJob) error {
			// Whether this step hears of the cancel is a race. Its effect is real either way.
			_, _ = worker.Step(ctx, job, "charge", func() (string, error) { return "first", q.Cancel(q.ctx, 1) })
			<-ctx.Done()
			_, err := worker.Step(ctx, job, "ship", func() (string, error) { return "after the cancel", nil })
			fails(t, err, worker.ErrCancelled)
			return err
		}))
		q.restart()
		q.ok(q.Retry(q.ctx, 1))
		q.drain(q.workerFor("task", stepsGiving("second")))
		equal(t, "the result", string(q.get(1).Result), `["first","second"]`)
	}, briefLease)
}

func TestAStepWithoutAValueIsSkippedToo(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil, queue.Backoff(0, 0))
		calls := 0
		q.drain(q.workerFor("task", func(ctx context.Context, job *rawJob) error {
			return errors.Join(errBoom, errorOf(worker.Step(ctx, job, "notify", func() (any, error) { calls++; return nil, nil })))
		}))
		equal(t, "attempts and calls", []int{q.get(1).Attempts, calls}, []int{3, 1})
	})
}

func TestStepsAreNeverDroppedAmongManyLogLines(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		q.drain(q.workerFor("task", func(ctx context.Context, job *rawJob) error {
			for i := range 3000 {
				job.Logger().Info(fmt.Sprint("line ", i))
			}
			return stepsGiving("kept")(ctx, job)
		}))
		equal(t, "steps", q.stepsOf(1), []string{`charge="kept"`, `ship="kept"`})
	})
}

func TestBadStepsAreRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		q.drain(q.workerFor("task", func(ctx context.Context, job *rawJob) error {
			step := func(name string, value any) error {
				return errorOf(worker.Step(ctx, job, name, func() (any, error) { return value, nil }))
			}
			for why, name := range badNames {
				fails(t, step(name, 1), queue.ErrInvalid, "step name", why)
			}
			fails(t, step("step", make(chan int)), queue.ErrInvalid, "JSON")
			fails(t, step("step", strings.Repeat("x", queue.MaxValueBytes)), queue.ErrInvalid, "512 KiB")
			err := step("step", 1)
			fails(t, step("step", 2), queue.ErrInvalid, `two steps are named "step"`)
			return err
		}))
		equal(t, "steps", q.stepsOf(1), []string{"step=1"})
	})
}
