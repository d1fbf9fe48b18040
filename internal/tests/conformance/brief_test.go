package conformance_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/worker"
)

func TestASteadyExchangeListsOnlyWhatHasChanged(t *testing.T) {
	const many = 50
	eachMode(t, func(t *testing.T, q *rig) {
		var longest atomic.Int64
		watched := testqueue.Intercepted(q.Queue, func(call backend.Call, proceed func() error) error {
			x := call.(*backend.Exchange)
			longest.Store(max(longest.Load(), int64(len(x.Holding)+len(x.Stopping)+len(x.Worker.Tasks))))
			return proceed()
		})
		w, stopped := worker.New(watched, worker.Concurrency(many+1), worker.Grace(0)), make(chan error, many)
		testqueue.Handle(w, "long", func(ctx context.Context, _ *rawJob) error {
			<-ctx.Done()
			stopped <- context.Cause(ctx)
			return nil
		})
		for i := range many {
			testqueue.Handle(w, fmt.Sprint("quick", i), succeed)
		}
		q.EnqueueN("long", many)
		q.Start(w)
		runQuick := func(i int) { q.MustWait(q.MustEnqueue(fmt.Sprint("quick", i), nil).ID) }
		runQuick(0)
		runQuick(1)

		longest.Store(0)
		for i := range 10 {
			runQuick(i)
		}
		q.OK(q.Cancel(q.Ctx, 1))
		expect.Fails(t, expect.Receive(t, stopped), worker.ErrCancelled)
		if n := longest.Load(); n > 2 {
			t.Errorf("an exchange listed %d claims and tasks", n)
		}
		expect.Equal(t, "jobs running", q.MustStats().Running, many-1)
		q.ExpectStory(2, "enqueued claimed")
	})
}
