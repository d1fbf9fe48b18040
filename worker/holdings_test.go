package worker_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/errs"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAWorkerGoesOnWhenAnOwnerWithoutBriefExchangesTakesOver(t *testing.T) {
	withRig(t, func(t *testing.T, q rig) {
		var older atomic.Bool
		var refused atomic.Int32
		w := worker.New(testqueue.Intercepted(q.Queue, func(call backend.Call, proceed func() error) error {
			x, isOlder := call.(*backend.Exchange), older.Load()
			if isOlder && x.IsBrief() {
				refused.Add(1)
				return errs.Invalid("the queue's owner does not know the field since")
			}
			err := proceed()
			x.Reply.Brief = x.Reply.Brief && !isOlder
			return err
		}))
		worker.Handle(w, task, deafFor(time.Minute, nil))
		q.enqueue(1)
		stop := q.start(w)
		older.Store(true)
		for range 2 {
			time.Sleep(time.Second)
			q.enqueue(1)
		}
		time.Sleep(time.Hour)
		for id := range int64(3) {
			q.expectTimeline(id+1, "0s claimed, 1m0s succeeded")
		}
		q.expectStopIn(stop, 0)
		expect.Equal(t, "refusals", refused.Load(), 1)
	})
}

func TestATaskThatIsAddedToARunningWorkerIsAnnounced(t *testing.T) {
	withRig(t, func(_ *testing.T, q rig) {
		w := q.newWorker(deafFor(0, nil))
		stop := q.start(w)
		q.enqueue(1)
		synctest.Wait()
		worker.Handle(w, queue.NewTask[int]("late"), deafFor(0, nil))
		q.enqueue(1)
		synctest.Wait()
		q.EnqueueN("late", 1)
		q.expectTimeline(3, "0s claimed, 0s succeeded")
		q.expectStopIn(stop, 0)
	})
}

func TestAddingATaskCopiesNoOthers(t *testing.T) {
	w, added := worker.New(nil), 0
	add := func() {
		added++
		worker.Handle(w, queue.NewTask[int](fmt.Sprint("task", added)), func(context.Context, *job) error { return nil })
	}
	few := testing.AllocsPerRun(100, add)
	for range 2000 {
		add()
	}
	if many := testing.AllocsPerRun(100, add); many > few+2 {
		t.Errorf("a task takes %v allocations among many, and %v among few", many, few)
	}
}
