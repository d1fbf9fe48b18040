package conformance_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// sized picks the full size only if huge tests were asked for.
func sized(small, full int) int {
	if os.Getenv("REWINDQ_TEST_HUGE") == "" {
		return small
	}
	return full
}

// finishN adds n jobs and has them succeed.
func (q *rig) finishN(n int) {
	q.T.Helper()
	q.EnqueueN("task", n)
	q.Drain(q.WorkerFor("task", succeed, worker.Concurrency(500)))
}

func (q *rig) allJobs() []queue.Job {
	q.T.Helper()
	return q.MustList(queue.Filter{})
}

// timeless drops what a past point, or another file, does not share with the present.
func timeless(stats queue.Stats) queue.Stats {
	stats.FileBytes, stats.Horizon = 0, 0
	return stats
}

func (q *rig) statsAt(point queue.Point) queue.Stats {
	q.T.Helper()
	stats, err := q.At(point).Stats(q.Ctx)
	q.OK(err)
	return stats
}

// openAlso opens a file until the test ends, when it is verified.
func (q *rig) openAlso(path string, options ...queue.OpenOption) *rig {
	q.T.Helper()
	other, err := queue.Open(path, append(options, q.Configure)...)
	q.OK(err)
	q.T.Cleanup(func() {
		if err := testqueue.VerifyAndClose(other); err != nil {
			q.T.Errorf("%s is unsound after the test: %v", filepath.Base(path), err)
		}
	})
	return q.through(other)
}

// A traffic enqueues batches of a task of its own and runs them, a batch at a time.
type traffic struct {
	*rig
	stop func() (jobs int64) // waits for all of them to succeed
}

const trafficBatch = 20

func (q *rig) startTraffic() traffic {
	stopWorker := q.Start(q.WorkerFor("traffic", succeed))
	stopping, stop := context.WithCancel(q.Ctx)
	var jobs int64
	var producer sync.WaitGroup
	producer.Go(func() {
		for stopping.Err() == nil {
			batch, err := queue.NewTask[int64]("traffic", queue.InQueue("traffic")).EnqueueMany(q.Ctx, q.Queue, upTo(trafficBatch))
			for i := 0; i < len(batch) && err == nil; i++ {
				_, err = q.Wait(q.Ctx, batch[i].ID)
				if errors.Is(err, queue.ErrNotFound) {
					err = nil // It has been pruned already.
				}
			}
			if err != nil {
				q.T.Errorf("traffic: %v", err)
				return
			}
			jobs += trafficBatch
		}
	})
	end := sync.OnceValue(func() int64 {
		stop()
		producer.Wait()
		stopWorker()
		return jobs
	})
	q.T.Cleanup(func() { end() })
	return traffic{q, end}
}

// flow returns once the log has grown by a batch's worth of events.
func (t traffic) flow() {
	t.T.Helper()
	enough := t.MustStats().Seq + 3*trafficBatch
	expect.Eventually(t.T, "the traffic moves", func() bool { return t.MustStats().Seq >= enough })
}

// interruptedBy returns the same queue, for a reader that is overtaken after its first page of events.
func (q *rig) interruptedBy(happen func()) *queue.Queue {
	happen = sync.OnceFunc(happen)
	return testqueue.Intercepted(q.Queue, func(call backend.Call, proceed func() error) error {
		if _, reads := call.(*backend.Events); reads {
			defer happen()
		}
		return proceed()
	})
}
