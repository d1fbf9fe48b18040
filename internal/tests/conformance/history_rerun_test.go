package conformance_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"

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
			q.ok(err)
			return job.SetResult(second)
		}
		q.enqueue("task", 7, queue.MaxAttempts(2), queue.Backoff(0, 0))
		q.drain(q.workerFor("task", handler))
		log, commits := q.events(0), q.commits.Load()

		for name, reached := range map[string]*rig{
			"writable":  q,
			"read-only": q.openAlso(q.path, queue.ReadOnly()),
			"a backup":  q.openAlso(q.backUp(q.Queue), queue.ReadOnly()),
		} {
			calls = nil
			var result json.RawMessage
			w := reached.workerFor("task", handler)
			fails(t, w.Rerun(q.ctx, 1), errBoom, "job 1")
			q.ok(w.Rerun(q.ctx, 1, worker.AsAttempt(1), worker.ResultTo(&result)))
			equal(t, name+": calls", calls, []string{"7, attempt 2, step 100, rerun true", "7, attempt 1, step 100, rerun true"})
			equal(t, name+": result", string(result), `"done"`)
			equal(t, name+": log", reached.events(0), log)
		}
		equal(t, "commits", q.commits.Load(), commits)
	})
}

func TestARerunSaysWhyItFailed(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", "text")
		w, typed := q.workerFor("task", succeed), q.newWorker()
		worker.Handle(typed, queue.NewTask[int]("task"), func(context.Context, *worker.Job[int]) error { return nil })
		fails(t, w.Rerun(q.ctx, 2), queue.ErrNotFound)
		fails(t, w.Rerun(q.ctx, 1, worker.AsAttempt(2)), queue.ErrInvalid, "no attempt 2")
		for phrase, failing := range map[string]*worker.Worker{
			"in the handler": q.workerFor("task", explode),
			`"task"`:         q.workerFor("other", succeed),
			"payload":        typed,
			"result": q.workerFor("task", func(_ context.Context, job *rawJob) error {
				_ = job.SetResult(make(chan int)) // The attempt fails even if its handler ignores this.
				return nil
			}),
		} {
			contains(t, fmt.Sprint(failing.Rerun(q.ctx, 1)), phrase)
		}
		q.ok(w.Rerun(q.ctx, 1))
		equal(t, "events", q.stats().Seq, 1)
	})
}
