package conformance_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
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
	q.T.Helper()
	for _, change := range q.MustHistory(id) {
		if change.Note == queue.NoteStep {
			steps = append(steps, change.Text+"="+string(change.Value))
		}
	}
	return steps
}

func TestARetryAndARerunSkipFinishedSteps(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil, queue.MaxAttempts(1))
		q.Drain(q.WorkerFor("task", twoSteps(func(step string) (string, error) {
			if step == "ship" {
				return "lost", errBoom
			}
			return "first", nil
		})))
		q.Restart()

		rerun, seq := q.MustGet(1).Result, q.MustStats().Seq
		q.OK(q.WorkerFor("task", stepsGiving("rerun")).Rerun(q.Ctx, 1, worker.ResultTo(&rerun)))
		expect.Equal(t, "the rerun's result", string(rerun), `["first","rerun"]`)
		expect.Equal(t, "events after the rerun", q.MustStats().Seq, seq)

		q.OK(q.Retry(q.Ctx, 1))
		q.Drain(q.WorkerFor("task", stepsGiving("second")))
		expect.Equal(t, "the result", string(q.MustGet(1).Result), `["first","second"]`)
		expect.Equal(t, "steps", q.stepsOf(1), []string{`charge="first"`, `ship="second"`})
	})
}

func TestAFinishedStepSurvivesAKill(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		q.killDuring(secondStep)
		q.Start(q.WorkerFor("task", stepsGiving("survivor")))
		expect.Equal(t, "the result", string(q.MustWait(1).Result), `["child","survivor"]`)
		q.ExpectStory(1, "enqueued claimed failed:lost retried claimed succeeded")
	}, briefLease)
}

func TestACancelKeepsTheStepInProgressAndStartsNoOther(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		q.Drain(q.WorkerFor("task", func(ctx context.Context, job *rawJob) error {
			// Whether this step hears of the cancel is a race. Its effect is real either way.
			_, _ = worker.Step(ctx, job, "charge", func() (string, error) { return "first", q.Cancel(q.Ctx, 1) })
			<-ctx.Done()
			_, err := worker.Step(ctx, job, "ship", func() (string, error) { return "after the cancel", nil })
			expect.Fails(t, err, worker.ErrCancelled)
			return err
		}))
		q.Restart()
		q.OK(q.Retry(q.Ctx, 1))
		q.Drain(q.WorkerFor("task", stepsGiving("second")))
		expect.Equal(t, "the result", string(q.MustGet(1).Result), `["first","second"]`)
	}, briefLease)
}

func TestAStepWithoutAValueIsSkippedToo(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil, queue.Backoff(0, 0))
		calls := 0
		q.Drain(q.WorkerFor("task", func(ctx context.Context, job *rawJob) error {
			return errors.Join(errBoom, expect.ErrorOf(worker.Step(ctx, job, "notify", func() (any, error) { calls++; return nil, nil })))
		}))
		expect.Equal(t, "attempts and calls", []int{q.MustGet(1).Attempts, calls}, []int{3, 1})
	})
}

func TestStepsAreNeverDroppedAmongManyLogLines(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		q.Drain(q.WorkerFor("task", func(ctx context.Context, job *rawJob) error {
			for i := range 3000 {
				job.Logger().Info(fmt.Sprint("line ", i))
			}
			return stepsGiving("kept")(ctx, job)
		}))
		expect.Equal(t, "steps", q.stepsOf(1), []string{`charge="kept"`, `ship="kept"`})
	})
}

func TestBadStepsAreRefused(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		q.Drain(q.WorkerFor("task", func(ctx context.Context, job *rawJob) error {
			step := func(name string, value any) error {
				return expect.ErrorOf(worker.Step(ctx, job, name, func() (any, error) { return value, nil }))
			}
			for why, name := range badNames {
				expect.Fails(t, step(name, 1), queue.ErrInvalid, "step name", why)
			}
			expect.Fails(t, step("step", make(chan int)), queue.ErrInvalid, "JSON")
			expect.Fails(t, step("step", strings.Repeat("x", queue.MaxValueBytes)), queue.ErrInvalid, "512 KiB")
			err := step("step", 1)
			expect.Fails(t, step("step", 2), queue.ErrInvalid, `two steps are named "step"`)
			return err
		}))
		expect.Equal(t, "steps", q.stepsOf(1), []string{"step=1"})
	})
}
