package conformance_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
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

// unhurried lifts the rig's deadline, for a test that can be huge.
func (q *rig) unhurried() { q.ctx = context.WithoutCancel(q.ctx) }

// finishN adds n jobs and has them succeed.
func (q *rig) finishN(n int) {
	q.t.Helper()
	q.enqueueN("task", n)
	q.drain(q.workerFor("task", succeed, worker.Concurrency(500)))
}

func (q *rig) pruned(options queue.PruneOptions) int64 {
	q.t.Helper()
	pruned, err := q.Prune(q.ctx, options)
	q.ok(err)
	return pruned
}

func (q *rig) allJobs() []queue.Job {
	q.t.Helper()
	return q.list(queue.Filter{})
}

// timeless drops what a past point, or another file, does not share with the present.
func timeless(stats queue.Stats) queue.Stats {
	stats.FileBytes, stats.Horizon = 0, 0
	return stats
}

func (q *rig) statsAt(point queue.Point) queue.Stats {
	q.t.Helper()
	stats, err := q.At(point).Stats(q.ctx)
	q.ok(err)
	return stats
}

// until polls for what no event tells of.
func (q *rig) until(what string, holds func() bool) {
	q.t.Helper()
	for !holds() {
		if q.ctx.Err() != nil {
			q.t.Fatal("gave up waiting until", what)
		}
		time.Sleep(time.Millisecond)
	}
}

// whileClosed runs f with no process on the file, and opens the queue again.
func (q *rig) whileClosed(f func()) {
	q.t.Helper()
	q.ok(errors.Join(q.Close(), q.stopHost()))
	defer q.connect()
	defer q.host()
	f()
}

// through returns a rig that shares q's test and clock, and asks another queue.
func (q *rig) through(other *queue.Queue) *rig {
	return &rig{Queue: other, t: q.t, ctx: q.ctx, clock: q.clock}
}

// openAlso opens a file until the test ends, when it is verified.
func (q *rig) openAlso(path string, options ...queue.OpenOption) *rig {
	q.t.Helper()
	other, err := queue.Open(path, append(options, q.configure)...)
	q.ok(err)
	q.t.Cleanup(func() {
		if err := errors.Join(other.Verify(context.Background()), other.Close()); err != nil {
			q.t.Errorf("%s is unsound after the test: %v", filepath.Base(path), err)
		}
	})
	return q.through(other)
}

func (q *rig) backend() backend.Backend { return (*backend.Handle)(q.Queue).Backend() }

// afterFirstPage is a backend that lets something happen once a page of events has been read.
type afterFirstPage struct {
	backend.Backend
	happen func()
}

func (b afterFirstPage) Do(ctx context.Context, call backend.Call) error {
	if _, reads := call.(*backend.Events); reads {
		defer b.happen()
	}
	return b.Backend.Do(ctx, call)
}

// interruptedBy returns the same queue, for a reader that is overtaken after its first page of events.
func (q *rig) interruptedBy(happen func()) *queue.Queue {
	config := (*backend.Handle)(q.Queue).Config()
	return (*queue.Queue)(backend.NewHandle(afterFirstPage{q.backend(), sync.OnceFunc(happen)}, config))
}

// A traffic enqueues batches of a task of its own and runs them, a batch at a time.
type traffic struct {
	*rig
	stop func() (jobs int64) // waits for all of them to succeed
}

const trafficBatch = 20

func (q *rig) startTraffic() traffic {
	stopWorker := q.start(q.workerFor("traffic", succeed))
	stopping, stop := context.WithCancel(q.ctx)
	var jobs int64
	var producer sync.WaitGroup
	producer.Go(func() {
		for stopping.Err() == nil {
			batch, err := queue.NewTask[int64]("traffic", queue.InQueue("traffic")).EnqueueMany(q.ctx, q.Queue, upTo(trafficBatch))
			for i := 0; i < len(batch) && err == nil; i++ {
				_, err = q.Wait(q.ctx, batch[i].ID)
				if errors.Is(err, queue.ErrNotFound) {
					err = nil // It has been pruned already.
				}
			}
			if err != nil {
				q.t.Errorf("traffic: %v", err)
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
	q.t.Cleanup(func() { end() })
	return traffic{q, end}
}

// flow returns once the log has grown by a batch's worth of events.
func (t traffic) flow() {
	t.t.Helper()
	enough := t.stats().Seq + 3*trafficBatch
	t.until("the traffic moves", func() bool { return t.stats().Seq >= enough })
}
