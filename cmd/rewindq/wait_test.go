package main

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/rewindq/rewindq/cmd/rewindq/internal/display"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/worker"
)

func TestWaitingLearnsHowPrunedJobsEnded(t *testing.T) {
	q, task := queuetest.New(t), queue.NewTask[int]("task")
	jobs, err := task.EnqueueMany(t.Context(), q.Queue, []int{0, 1, 2, 3})
	expect.OK(t, errors.Join(err, q.Cancel(t.Context(), 3)))
	w := worker.New(q.Queue)
	worker.Handle(w, task, func(_ context.Context, job *worker.Job[int]) error {
		if job.ID == 2 {
			return worker.Permanent(errors.New("refused"))
		}
		return nil
	})
	expect.OK(t, w.Drain(t.Context()))
	_, err = q.Prune(t.Context(), queue.PruneOptions{Dead: true})
	expect.OK(t, err)

	_, err = withProgress("Waiting", func(progress *display.Progress) (struct{}, error) {
		return struct{}{}, awaitAll(t.Context(), q.Queue, jobs, 1, progress)
	})
	expect.OK(t, err)
	for i, want := range []queue.State{queue.Succeeded, queue.Dead, queue.Cancelled, queue.Succeeded} {
		expect.Equal(t, fmt.Sprint("job ", i+1), jobs[i].State, want)
	}
}
