package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAStoppingWorkerFinishesItsJobAndClaimsNoOther(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.enqueueN("task", 2)
		ctx, stop := context.WithCancel(q.ctx)
		defer stop()
		q.ok(q.workerFor("task", func(ctx context.Context, _ *rawJob) error {
			stop()
			return ctx.Err()
		}, worker.Concurrency(1), worker.Grace(hangAfter)).Run(ctx))
		q.expectStory(1, "enqueued claimed succeeded")
		q.expectStory(2, "enqueued")
	})
}

func TestAJobThatOutlastsTheGraceGetsItsAttemptBack(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil, queue.MaxAttempts(1))
		g, stop := q.startGate("task")
		receive(q, g.started)
		go stop()
		fails(t, receive(q, g.stopped), worker.ErrShutdown)
		g.outcome <- context.Canceled
		stop()
		q.drain(q.workerFor("task", succeed))
		q.expectStory(1, "enqueued claimed released:shutdown claimed succeeded")
		equal(t, "attempts", q.get(1).Attempts, 1)
	})
}

func TestAnErrorAtTheShutdownDeadlineLeavesTheJobInOneState(t *testing.T) {
	const rounds, grace = 200, time.Millisecond
	eachMode(t, func(t *testing.T, q *rig) {
		for range rounds {
			id := q.enqueue("task", nil).ID
			ctx, stop := context.WithCancel(q.ctx)
			q.ok(q.workerFor("task", func(context.Context, *rawJob) error {
				stop()
				time.Sleep(grace)
				return errBoom
			}, worker.Grace(grace)).Run(ctx))
			stop()
			if q.get(id).State == queue.Queued {
				q.expectStory(id, "enqueued claimed released:shutdown")
			} else {
				q.expectStory(id, "enqueued claimed failed:error retried")
			}
			q.ok(q.Cancel(q.ctx, id))
		}
		equal(t, "jobs", ids(q.list(queue.Filter{})), upTo(rounds))
		equal(t, "jobs counted", q.stats().Total(), rounds)
	})
}
