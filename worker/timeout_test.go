package worker_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/queue/queuetest"
	"github.com/rewindq/rewindq/worker"
)

func TestATimeoutIsTheDeadlineOfEachAttempt(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1, queue.Timeout(time.Minute), queue.MaxAttempts(2))
		stop := q.start(q.newWorker(func(ctx context.Context, job *job) error {
			deadline, _ := ctx.Deadline()
			expect.Equal(t, "the time left", time.Until(deadline), time.Minute)
			expect.Fails(t, untilStopped(ctx, job), worker.ErrTimeout)
			expect.Fails(t, ctx.Err(), context.DeadlineExceeded)
			return ctx.Err()
		}))
		time.Sleep(time.Hour)
		q.expectStopIn(stop, 0)
		q.expectTimeline(1, "0s claimed, 1m0s failed:timeout, 1m5s claimed, 2m5s failed:timeout")
		expect.Equal(t, "stacks recorded", len(q.notes(1, queue.NoteStack)), 0)
	})
}

func TestEverySlotIgnoresItsTimeout(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(worker.DefaultConcurrency, queue.Timeout(time.Second), queue.Backoff(0, 0))
		stopDeaf := q.start(q.newWorker(deafFor(time.Hour, errBoom)))
		stopOther := q.start(q.newWorker(deafFor(0, nil)))
		time.Sleep(time.Minute)
		q.expectStopIn(stopDeaf, worker.DefaultGrace+worker.DefaultStopTimeout)
		time.Sleep(time.Hour)
		q.expectStopIn(stopOther, 0)

		for _, job := range q.MustList(queue.Filter{}) {
			q.expectTimeline(job.ID, "0s claimed, 1h0m0s failed:timeout, 1h0m0s claimed, 1h0m0s succeeded")
			stacks := q.notes(job.ID, queue.NoteStack)
			if len(stacks) != 1 || !strings.Contains(stacks[0].Text, "deafFor") {
				t.Fatalf("job %d has the stacks %+v", job.ID, stacks)
			}
			expect.Equal(t, "when the stack was recorded", stacks[0].Time.Sub(job.CreatedAt), time.Second+worker.DefaultStopTimeout)
		}
	})
}

func TestSuccessAfterTheTimeoutCounts(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1, queue.Timeout(time.Second))
		q.OK(q.newWorker(deafFor(time.Minute, nil)).Drain(t.Context()))
		q.expectTimeline(1, "0s claimed, 1m0s succeeded")
	})
}

func TestAHandlerThatIgnoresACancellationIsReported(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		q.enqueue(1)
		stop := q.start(q.newWorker(deafFor(time.Minute, nil), worker.StopTimeout(10*time.Second)))
		q.OK(q.Cancel(t.Context(), 1))
		time.Sleep(time.Hour)
		q.expectStopIn(stop, 0)
		stacks := q.notes(1, queue.NoteStack)
		if len(stacks) != 1 || !strings.Contains(stacks[0].Text, "10s after its context was cancelled (the job was cancelled)") {
			t.Errorf("got the stacks %+v", stacks)
		}
		expect.Equal(t, "the state", q.MustList(queue.Filter{})[0].State, queue.Cancelled)
	})
}

func TestATimeoutOnAFakeClockIsADeadlineToo(t *testing.T) {
	q := queuetest.New(t)
	_, err := task.Enqueue(t.Context(), q.Queue, 0, queue.Timeout(time.Hour))
	expect.Equal(t, "the error", err, nil)
	w := worker.New(q.Queue)
	worker.Handle(w, task, func(ctx context.Context, _ *job) error {
		child, cancel := context.WithCancel(ctx)
		defer cancel()
		q.Advance(time.Hour)
		for _, ctx := range []context.Context{ctx, child} {
			<-ctx.Done()
			expect.Fails(t, ctx.Err(), context.DeadlineExceeded)
			expect.Fails(t, context.Cause(ctx), worker.ErrTimeout)
		}
		return ctx.Err()
	})
	expect.Equal(t, "the error", w.Drain(t.Context()), nil)
	expect.Equal(t, "the last error", q.Jobs(queue.Filter{})[0].LastError, "timed out after 1h0m0s: context deadline exceeded")
}
