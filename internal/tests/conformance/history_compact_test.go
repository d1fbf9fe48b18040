package conformance_test

import (
	"context"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestCompactGivesBackTheSpaceOfPrunedJobs(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", "kept", queue.Delay(time.Hour))
		for range 40 {
			q.OK(q.Cancel(q.Ctx, q.MustEnqueue("task", testkit.Noise(valueBytes*3/4)).ID))
		}
		// A follower's file is a moment behind its leader's.
		expect.Eventually(q.T, "the file holds the jobs", func() bool { return q.MustStats().FileBytes >= 40*valueBytes/2 })
		q.MustPrune(queue.PruneOptions{})
		before, jobs := q.MustStats(), q.allJobs()
		expect.Eventually(q.T, "compacting shrinks the file", func() bool {
			q.OK(q.Compact(q.Ctx))
			return q.MustStats().FileBytes <= before.FileBytes/4
		})
		expect.Equal(t, "stats", timeless(q.MustStats()), timeless(before))
		expect.Equal(t, "jobs", q.allJobs(), jobs)
	})
}

func TestRunningJobsDoNotNoticeARebuild(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("task", 2, queue.Key("key"))
		g, noted := &gate{make(chan int64, 9), make(chan error, 9), make(chan error, 9)}, q.follow(queue.EventNoted)
		q.Start(q.WorkerFor("task", func(ctx context.Context, job *rawJob) error {
			job.Logger().Info("before")
			defer job.Logger().Info("after")
			return g.handle(ctx, job)
		}))
		t.Cleanup(func() { close(g.outcome) })
		noted()
		expect.Receive(q.T, g.started)

		q.OK(q.Rebuild(q.Ctx))
		expect.Equal(t, "the key's next job", q.MustGet(2).State, queue.Queued)
		g.outcome <- nil
		expect.Equal(t, "the next start", expect.Receive(q.T, g.started), 2)
		q.ExpectStory(1, "enqueued claimed succeeded")
		expect.Equal(t, "log", q.logOf(1), []string{"1: before", "1: after"})

		q.OK(q.Compact(q.Ctx))
		q.OK(q.Cancel(q.Ctx, 2))
		expect.Fails(t, expect.Receive(q.T, g.stopped), worker.ErrCancelled)
	})
}

func TestAnIdleWorkerIsWokenForADelayedJobAfterARebuild(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.MustEnqueue("task", nil, queue.Delay(time.Hour))
		q.Start(q.WorkerFor("task", succeed))
		q.AwaitWorkers(1)
		q.OK(q.Rebuild(q.Ctx))
		expect.Eventually(q.T, "the job has run", func() bool {
			q.Clock.Advance(time.Hour)
			return q.MustStats().Succeeded == 1
		})
		q.ExpectStory(1, "enqueued claimed succeeded")
	})
}

func TestAllUpkeepAtOnceUnderLoadLosesAndRepeatsNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		traffic := q.startTraffic()
		var pruned int64
		for range 4 {
			traffic.flow()
			path, done := t.TempDir()+"/backup.db", make(chan error, 3)
			go func() { done <- q.Compact(q.Ctx) }()
			go func() { done <- q.Verify(q.Ctx) }()
			go func() { done <- q.Backup(q.Ctx, path) }()
			pruned += q.MustPrune(queue.PruneOptions{})
			for range cap(done) {
				q.OK(expect.Receive(q.T, done))
			}
			q.openAlso(path, queue.ReadOnly())
		}
		traffic.flow()
		jobs := traffic.stop()
		expect.Equal(t, "counts", q.MustStats().Counts, queue.Counts{Succeeded: jobs - pruned})
		for _, job := range q.allJobs() {
			q.ExpectStory(job.ID, "enqueued claimed succeeded")
		}
		expect.Equal(t, "the next id", q.MustEnqueue("traffic", nil).ID, jobs+1)
	}, testqueue.CheckpointEvery(100))
}

func TestARateThatIsUsedUpStaysSoAfterACompaction(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.OK(q.SetLimit(q.Ctx, "default", queue.Limit{Rate: 1, Per: time.Hour}))
		q.EnqueueN("task", 2)
		w := q.WorkerFor("task", succeed)
		expect.Equal(t, "the first job runs", q.RunOnce(w), true)
		q.OK(q.Compact(q.Ctx))
		expect.Equal(t, "the second job runs", q.RunOnce(w), false)
	})
}
