package worker_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestRerunRunsTheRecordedJobAndWritesNothing(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		_, err := task.Enqueue(t.Context(), q.Queue, 7, queue.Backoff(0, 0))
		q.OK(err)
		w := q.newWorker(func(_ context.Context, job *job) error {
			job.Logger().Info("running")
			switch job.Attempt {
			case 1:
				return errBoom
			case 2:
				panic("again")
			}
			return job.SetResult([]any{job.Payload, job.Attempt, job.IsRerun})
		})
		q.OK(w.Drain(t.Context()))
		before := q.history(1)

		var result json.RawMessage
		q.OK(w.Rerun(t.Context(), 1, worker.ResultTo(&result)))
		expect.Equal(t, "the result", string(result), "[7,3,true]")
		expect.Fails(t, w.Rerun(t.Context(), 1, worker.AsAttempt(1)), errBoom)
		expect.Equal(t, "a panic is returned", strings.HasPrefix(fmt.Sprint(w.Rerun(t.Context(), 1, worker.AsAttempt(2))), "panic: again"), true)
		expect.Fails(t, w.Rerun(t.Context(), 1, worker.AsAttempt(4)), queue.ErrInvalid)
		expect.Fails(t, w.Rerun(t.Context(), 2), queue.ErrNotFound)
		expect.Equal(t, "the history", q.history(1), before)
	})
}
