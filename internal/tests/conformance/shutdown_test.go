package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAStoppingWorkerFinishesItsJobAndClaimsNoOther(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.EnqueueN("task", 2)
		ctx, stop := context.WithCancel(q.Ctx)
		defer stop()
		q.OK(q.WorkerFor("task", func(ctx context.Context, _ *rawJob) error {
			stop()
			return ctx.Err()
		}, worker.Concurrency(1), worker.Grace(expect.HangAfter)).Run(ctx))
		q.ExpectStory(1, "enqueued claimed succeeded")
		q.ExpectStory(2, "enqueued")
	})
}

func TestAJobThatOutlastsTheGraceGetsItsAttemptBack(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil, queue.MaxAttempts(1))
		g, stop := q.startGate("task")
		expect.Receive(q.T, g.started)
		go stop()
		expect.Fails(t, expect.Receive(q.T, g.stopped), worker.ErrShutdown)
		g.outcome <- context.Canceled
		stop()
		q.Drain(q.WorkerFor("task", succeed))
		q.ExpectStory(1, "enqueued claimed released:shutdown claimed succeeded")
		expect.Equal(t, "attempts", q.MustGet(1).Attempts, 1)
	})
}

func TestAnErrorAtTheShutdownDeadlineLeavesTheJobInOneState(t *testing.T) {
	const rounds, grace = 200, time.Millisecond
	eachMode(t, func(t *testing.T, q *rig) {
		for range rounds {
			id := q.MustEnqueue("task", nil).ID
			ctx, stop := context.WithCancel(q.Ctx)
			q.OK(q.WorkerFor("task", func(context.Context, *rawJob) error {
				stop()
				time.Sleep(grace)
				return errBoom
			}, worker.Grace(grace)).Run(ctx))
			stop()
			if q.MustGet(id).State == queue.Queued {
				q.ExpectStory(id, "enqueued claimed released:shutdown")
			} else {
				q.ExpectStory(id, "enqueued claimed failed:error retried")
			}
			q.OK(q.Cancel(q.Ctx, id))
		}
		expect.Equal(t, "jobs", ids(q.MustList(queue.Filter{})), upTo(rounds))
		expect.Equal(t, "jobs counted", q.MustStats().Total(), rounds)
	})
}
