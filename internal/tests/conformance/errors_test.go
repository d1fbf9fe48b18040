package conformance_test

import (
	"context"
	"os"
	"runtime"
	"testing"

	"github.com/rewindq/rewindq/queue"
)

// reads makes each call that only looks, and returns their errors by name.
func reads(ctx context.Context, q *queue.Queue) map[string]error {
	return map[string]error{
		"Get": errorOf(q.Get(ctx, 1)), "History": errorOf(q.History(ctx, 1)), "Wait": errorOf(q.Wait(ctx, 1)),
		"List": firstError(q.List(ctx, queue.Filter{})), "Events": firstError(q.Events(ctx, 0)),
		"Stats": errorOf(q.Stats(ctx)), "Workers": errorOf(q.Workers(ctx)), "Info": errorOf(q.Info(ctx)), "Verify": q.Verify(ctx),
	}
}

func writes(ctx context.Context, q *queue.Queue) map[string]error {
	return map[string]error{
		"Enqueue": errorOf(q.Enqueue(ctx, "task", nil)), "Retry": q.Retry(ctx, 1), "Cancel": q.Cancel(ctx, 1),
		"EnqueueMany": errorOf(q.EnqueueMany(ctx, []queue.Request{{Task: "task"}})),
	}
}

func allFail(t *testing.T, errs map[string]error, kind error) {
	t.Helper()
	for call, err := range errs {
		t.Run(call, func(t *testing.T) { fails(t, err, kind) })
	}
}

func TestAnUnknownIDIsNotFound(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", nil)
		for _, id := range []int64{-1, 0, 2, 1<<63 - 1} {
			for _, err := range []error{
				errorOf(q.Get(q.ctx, id)), errorOf(q.History(q.ctx, id)), errorOf(q.Wait(q.ctx, id)), q.Retry(q.ctx, id), q.Cancel(q.ctx, id),
			} {
				fails(t, err, queue.ErrNotFound, "not found")
			}
		}
		equal(t, "events", q.stats().Seq, 1)
	})
}

func TestEveryCallFailsAfterClose(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		defer q.restart()
		q.ok(q.Close())
		q.ok(q.Close())
		allFail(t, reads(q.ctx, q.Queue), queue.ErrClosed)
		allFail(t, writes(q.ctx, q.Queue), queue.ErrClosed)
		fails(t, q.workerFor("task", succeed).Run(q.ctx), queue.ErrClosed)
	})
}

func TestCloseEndsCallsThatWait(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		defer q.restart()
		q.enqueue("task", nil, queue.Delay(1))
		ended := make(chan error, 3)
		go func() { ended <- errorOf(q.Wait(q.ctx, 1)) }()
		go func() { ended <- firstError(q.Events(q.ctx, 0, queue.Follow())) }()
		go func() { ended <- q.workerFor("task", succeed).Run(q.ctx) }()
		q.awaitWorkers(1)
		q.ok(q.Close())
		for range cap(ended) {
			fails(t, receive(q, ended), queue.ErrClosed)
		}
	})
}

func TestAReadOnlyQueueOnlyLooks(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.ok(q.Cancel(q.ctx, q.enqueue("task", nil).ID))
		q.ok(q.Close())
		defer q.restart()
		var err error
		q.Queue, err = queue.Open(q.address, queue.ReadOnly(), q.configure)
		q.ok(err)
		allFail(t, writes(q.ctx, q.Queue), queue.ErrReadOnly)
		fails(t, q.workerFor("task", succeed).Run(q.ctx), queue.ErrReadOnly)
		for call, err := range reads(q.ctx, q.Queue) {
			equal(t, call, err, nil)
		}
		q.expectStory(1, "enqueued cancelled")
	})
}

func TestACallWhoseContextHasEndedIsNotSent(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		ctx, cancel := context.WithCancel(q.ctx)
		cancel()
		allFail(t, reads(ctx, q.Queue), context.Canceled)
		for call, err := range writes(ctx, q.Queue) {
			equal(t, call, err, context.Canceled)
		}
		q.expectNothingStored()
	})
}

func TestGivingUpOnASentWriteLeavesItsOutcomeUnknown(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		ctx, cancel := context.WithCancel(q.ctx)
		gaveUp := make(chan struct{})
		q.wrapNextCommit(func(commit func() error) error {
			cancel()
			<-gaveUp
			return commit()
		})
		_, err := q.Enqueue(ctx, "task", nil)
		close(gaveUp)
		fails(t, err, queue.ErrOutcomeUnknown)
		fails(t, err, context.Canceled)
		q.expectStory(1, "enqueued")
	})
}

func TestAFailedCommitLeavesItsOutcomeUnknown(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.wrapNextCommit(func(func() error) error { return errBoom })
		fails(t, errorOf(q.Enqueue(q.ctx, "task", nil)), queue.ErrOutcomeUnknown, "boom")
		q.expectNothingStored()
	})
}

func TestAWriteToAFileThatHasMovedIsNotAcknowledged(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not move an open file")
	}
	eachMode(t, func(t *testing.T, q *rig) {
		q.ok(os.Rename(q.path, q.path+".moved"))
		fails(t, errorOf(q.Enqueue(q.ctx, "task", nil)), queue.ErrMoved)
		q.ok(os.Rename(q.path+".moved", q.path))
		q.restart()
	})
}
