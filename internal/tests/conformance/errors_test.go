package conformance_test

import (
	"context"
	"os"
	"runtime"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// reads makes each call that only looks, and returns their errors by name.
func reads(ctx context.Context, q *queue.Queue) map[string]error {
	return map[string]error{
		"Get": expect.ErrorOf(q.Get(ctx, 1)), "History": expect.ErrorOf(q.History(ctx, 1)), "Wait": expect.ErrorOf(q.Wait(ctx, 1)),
		"List": firstError(q.List(ctx, queue.Filter{})), "Events": firstError(q.Events(ctx, 0)),
		"Stats": expect.ErrorOf(q.Stats(ctx)), "Workers": expect.ErrorOf(q.Workers(ctx)), "Info": expect.ErrorOf(q.Info(ctx)), "Verify": q.Verify(ctx),
	}
}

func writes(ctx context.Context, q *queue.Queue) map[string]error {
	return map[string]error{
		"Enqueue": expect.ErrorOf(q.Enqueue(ctx, "task", nil)), "Retry": q.Retry(ctx, 1), "Cancel": q.Cancel(ctx, 1),
		"EnqueueMany": expect.ErrorOf(q.EnqueueMany(ctx, []queue.Request{{Task: "task"}})),
	}
}

func allFail(t *testing.T, errs map[string]error, kind error) {
	t.Helper()
	for call, err := range errs {
		t.Run(call, func(t *testing.T) { expect.Fails(t, err, kind) })
	}
}

func TestAnUnknownIDIsNotFound(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		for _, id := range []int64{-1, 0, 2, 1<<63 - 1} {
			for _, err := range []error{
				expect.ErrorOf(q.Get(q.Ctx, id)), expect.ErrorOf(q.History(q.Ctx, id)), expect.ErrorOf(q.Wait(q.Ctx, id)), q.Retry(q.Ctx, id), q.Cancel(q.Ctx, id),
			} {
				expect.Fails(t, err, queue.ErrNotFound, "not found")
			}
		}
		expect.Equal(t, "events", q.MustStats().Seq, 1)
	})
}

func TestEveryCallFailsAfterClose(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		defer q.Restart()
		q.OK(q.Close())
		q.OK(q.Close())
		allFail(t, reads(q.Ctx, q.Queue), queue.ErrClosed)
		allFail(t, writes(q.Ctx, q.Queue), queue.ErrClosed)
		expect.Fails(t, q.WorkerFor("task", succeed).Run(q.Ctx), queue.ErrClosed)
	})
}

func TestCloseEndsCallsThatWait(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		defer q.Restart()
		q.MustEnqueue("task", nil, queue.Delay(1))
		ended := make(chan error, 3)
		go func() { ended <- expect.ErrorOf(q.Wait(q.Ctx, 1)) }()
		go func() { ended <- firstError(q.Events(q.Ctx, 0, queue.Follow())) }()
		go func() { ended <- q.WorkerFor("task", succeed).Run(q.Ctx) }()
		q.AwaitWorkers(1)
		q.OK(q.Close())
		for range cap(ended) {
			expect.Fails(t, expect.Receive(q.T, ended), queue.ErrClosed)
		}
	})
}

func TestAReadOnlyQueueOnlyLooks(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.OK(q.Cancel(q.Ctx, q.MustEnqueue("task", nil).ID))
		q.OK(q.Close())
		defer q.Restart()
		var err error
		q.Queue, err = queue.Open(q.Address, queue.ReadOnly(), q.Configure)
		q.OK(err)
		allFail(t, writes(q.Ctx, q.Queue), queue.ErrReadOnly)
		expect.Fails(t, q.WorkerFor("task", succeed).Run(q.Ctx), queue.ErrReadOnly)
		for call, err := range reads(q.Ctx, q.Queue) {
			expect.Equal(t, call, err, nil)
		}
		q.ExpectStory(1, "enqueued cancelled")
	})
}

func TestACallWhoseContextHasEndedIsNotSent(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		ctx, cancel := context.WithCancel(q.Ctx)
		cancel()
		allFail(t, reads(ctx, q.Queue), context.Canceled)
		for call, err := range writes(ctx, q.Queue) {
			expect.Equal(t, call, err, context.Canceled)
		}
		q.expectNothingStored()
	})
}

func TestGivingUpOnASentWriteLeavesItsOutcomeUnknown(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		ctx, cancel := context.WithCancel(q.Ctx)
		gaveUp := make(chan struct{})
		q.WrapNextCommit(func(commit func() error) error {
			cancel()
			<-gaveUp
			return commit()
		})
		_, err := q.Enqueue(ctx, "task", nil)
		close(gaveUp)
		expect.Fails(t, err, queue.ErrOutcomeUnknown)
		expect.Fails(t, err, context.Canceled)
		q.ExpectStory(1, "enqueued")
	})
}

func TestAFailedCommitLeavesItsOutcomeUnknown(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.WrapNextCommit(func(func() error) error { return errBoom })
		expect.Fails(t, expect.ErrorOf(q.Enqueue(q.Ctx, "task", nil)), queue.ErrOutcomeUnknown, "boom")
		q.expectNothingStored()
	})
}

func TestAWriteToAFileThatHasMovedIsNotAcknowledged(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not move an open file")
	}
	eachMode(t, func(t *testing.T, q *rig) {
		q.OK(os.Rename(q.Path, q.Path+".moved"))
		expect.Fails(t, expect.ErrorOf(q.Enqueue(q.Ctx, "task", nil)), queue.ErrMoved)
		q.OK(os.Rename(q.Path+".moved", q.Path))
		q.Restart()
	})
}
