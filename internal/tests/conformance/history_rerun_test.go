package conformance_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestARerunGetsTheRecordedJobAndLeavesTheLogAlone(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		var calls []string
		handler := func(ctx context.Context, job *rawJob) error {
			job.Logger().Info("a line")
			job.Progress(1, 2)
			first, err := worker.Step(ctx, job, "first", func() (int, error) { return len(calls) + 100, nil })
			calls = append(calls, fmt.Sprintf("%s, attempt %d, step %d, rerun %t", job.Payload, job.Attempt, first, job.IsRerun))
			if err != nil || !job.IsRerun || job.Attempt == 2 {
				return errBoom
			}
			second, err := worker.Step(ctx, job, "second", func() (string, error) { return "done", nil })
			q.OK(err)
			return job.SetResult(second)
		}
		q.MustEnqueue("task", 7, queue.MaxAttempts(2), queue.Backoff(0, 0))
		q.Drain(q.WorkerFor("task", handler))
		log, commits := q.MustEvents(0), q.Commits.Load()

		for name, reached := range map[string]*rig{
			"writable":  q,
			"read-only": q.openAlso(q.Path, queue.ReadOnly()),
			"a backup":  q.openAlso(q.backUp(q.Queue), queue.ReadOnly()),
		} {
			calls = nil
			var result json.RawMessage
			w := reached.WorkerFor("task", handler)
			expect.Fails(t, w.Rerun(q.Ctx, 1), errBoom, "job 1")
			q.OK(w.Rerun(q.Ctx, 1, worker.AsAttempt(1), worker.ResultTo(&result)))
			expect.Equal(t, name+": calls", calls, []string{"7, attempt 2, step 100, rerun true", "7, attempt 1, step 100, rerun true"})
			expect.Equal(t, name+": result", string(result), `"done"`)
			expect.Equal(t, name+": log", reached.MustEvents(0), log)
		}
		expect.Equal(t, "commits", q.Commits.Load(), commits)
	})
}

func TestARerunSaysWhyItFailed(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", "text")
		w, typed := q.WorkerFor("task", succeed), q.NewWorker()
		worker.Handle(typed, queue.NewTask[int]("task"), func(context.Context, *worker.Job[int]) error { return nil })
		expect.Fails(t, w.Rerun(q.Ctx, 2), queue.ErrNotFound)
		expect.Fails(t, w.Rerun(q.Ctx, 1, worker.AsAttempt(2)), queue.ErrInvalid, "no attempt 2")
		for phrase, failing := range map[string]*worker.Worker{
			"in the handler": q.WorkerFor("task", explode),
			`"task"`:         q.WorkerFor("other", succeed),
			"payload":        typed,
			"result": q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
				_ = job.SetResult(make(chan int)) // The attempt fails even if its handler ignores this.
				return nil
			}),
		} {
			expect.Contains(t, fmt.Sprint(failing.Rerun(q.Ctx, 1)), phrase)
		}
		q.OK(w.Rerun(q.Ctx, 1))
		expect.Equal(t, "events", q.MustStats().Seq, 1)
	})
}
