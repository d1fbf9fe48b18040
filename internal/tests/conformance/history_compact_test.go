package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestCompactGivesBackTheSpaceOfPrunedJobs(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueue("task", "kept", queue.Delay(time.Hour))
		for range 40 {
			q.ok(q.Cancel(q.ctx, q.enqueue("task", ofSize(valueBytes/2)).ID))
		}
		// A follower's file is a moment behind its leader's.
		q.until("the file holds the jobs", func() bool { return q.stats().FileBytes >= 40*valueBytes/2 })
		q.pruned(queue.PruneOptions{})
		before, jobs := q.stats(), q.allJobs()
		q.until("compacting shrinks the file", func() bool {
			q.ok(q.Compact(q.ctx))
			return q.stats().FileBytes <= before.FileBytes/4
		})
		equal(t, "stats", timeless(q.stats()), timeless(before))
		equal(t, "jobs", q.allJobs(), jobs)
	})
}

func TestRunningJobsDoNotNoticeARebuild(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueueN("task", 2, queue.Key("key"))
		g, noted := &gate{make(chan int64, 9), make(chan error, 9), make(chan error, 9)}, q.follow(queue.EventNoted)
		q.start(q.workerFor("task", func(ctx context.Context, job *rawJob) error {
			job.Logger().Info("before")
			defer job.Logger().Info("after")
			return g.handle(ctx, job)
		}))
		t.Cleanup(func() { close(g.outcome) })
		noted()
		receive(q, g.started)

		q.ok(q.Rebuild(q.ctx))
		equal(t, "the key's next job", q.get(2).State, queue.Queued)
		g.outcome <- nil
		equal(t, "the next start", receive(q, g.started), 2)
		q.expectStory(1, "enqueued claimed succeeded")
		equal(t, "log", q.logOf(1), []string{"1: before", "1: after"})

		q.ok(q.Compact(q.ctx))
		q.ok(q.Cancel(q.ctx, 2))
		fails(t, receive(q, g.stopped), worker.ErrCancelled)
	})
}

func TestAnIdleWorkerIsWokenForADelayedJobAfterARebuild(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.enqueue("task", nil, queue.Delay(time.Hour))
		q.start(q.workerFor("task", succeed))
		q.awaitWorkers(1)
		q.ok(q.Rebuild(q.ctx))
		q.until("the job has run", func() bool {
			q.clock.Advance(time.Hour)
			return q.stats().Succeeded == 1
		})
		q.expectStory(1, "enqueued claimed succeeded")
	})
}

func TestAllUpkeepAtOnceUnderLoadLosesAndRepeatsNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		traffic := q.startTraffic()
		var pruned int64
		for range 4 {
			traffic.flow()
			path, done := t.TempDir()+"/backup.db", make(chan error, 3)
			go func() { done <- q.Compact(q.ctx) }()
			go func() { done <- q.Verify(q.ctx) }()
			go func() { done <- q.Backup(q.ctx, path) }()
			pruned += q.pruned(queue.PruneOptions{})
			for range cap(done) {
				q.ok(receive(q, done))
			}
			q.openAlso(path, queue.ReadOnly())
		}
		traffic.flow()
		jobs := traffic.stop()
		equal(t, "counts", q.stats().Counts, queue.Counts{Succeeded: jobs - pruned})
		for _, job := range q.allJobs() {
			q.expectStory(job.ID, "enqueued claimed succeeded")
		}
		equal(t, "the next id", q.enqueue("traffic", nil).ID, jobs+1)
	}, checkpointEvery(100))
}
