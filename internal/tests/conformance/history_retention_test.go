package conformance_test

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func (q *rig) retention() queue.Retention {
	q.T.Helper()
	keep, err := q.Retention(q.Ctx)
	q.OK(err)
	return keep
}

// awaitPruning keeps the clock moving, because the next round may be timed from just after a jump.
func (q *rig) awaitPruning(jobsLeft int64) {
	q.T.Helper()
	expect.Eventually(q.T, "old jobs are pruned", func() bool {
		q.Clock.Advance(time.Second)
		return q.MustStats().Total() <= jobsLeft
	})
}

func TestRetentionPrunesAsTimePassesAndOutlivesRestarts(t *testing.T) {
	const month = 30 * 24 * time.Hour
	eachMode(t, func(t *testing.T, q *rig) {
		expect.Equal(t, "the default", q.retention(), queue.Retention{})
		q.MustEnqueue("task", nil)
		q.RunOnce(q.WorkerFor("task", testqueue.Returning(worker.Permanent(errBoom))))
		q.finishN(1)
		keep := queue.Retention{OlderThan: 2 * month}
		q.OK(q.SetRetention(q.Ctx, keep))
		q.OK(q.SetRetention(q.Ctx, keep))
		expect.Equal(t, "settings stored", len(q.MustEvents(0, queue.OfKind(queue.EventRetentionSet))), 1)
		q.Clock.Advance(month)
		q.finishN(1)

		q.Clock.Advance(month)
		q.awaitPruning(2)
		expect.Equal(t, "jobs after two months", ids(q.allJobs()), []int64{1, 3})

		q.OK(q.Rebuild(q.Ctx))
		q.WhileClosed(func() { q.Clock.Advance(month) })
		expect.Equal(t, "the setting after a restart", q.retention(), keep)
		expect.Eventually(q.T, "opening has pruned", func() bool { return q.MustStats().Succeeded == 0 })
		expect.Equal(t, "jobs after three months", ids(q.allJobs()), []int64{1})

		keep.Dead = true
		q.OK(q.SetRetention(q.Ctx, keep))
		expect.Eventually(q.T, "the new setting has pruned", func() bool { return q.MustStats().Dead == 0 })
	})
}

func TestRetentionCanBeTurnedOff(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		expect.Fails(t, q.SetRetention(q.Ctx, queue.Retention{OlderThan: -1}), queue.ErrInvalid, "negative")
		q.OK(q.SetRetention(q.Ctx, queue.Retention{OlderThan: time.Hour}))
		q.finishN(3)
		q.OK(q.SetRetention(q.Ctx, queue.Retention{}))
		q.WhileClosed(func() { q.Clock.Advance(1000 * time.Hour) })
		q.finishN(1)
		expect.Equal(t, "the setting", q.retention(), queue.Retention{})
		expect.Equal(t, "jobs", ids(q.allJobs()), upTo(4))
	})
}

func TestWithShortRetentionTheFileLevelsOff(t *testing.T) {
	const batches = 10
	batch := sized(1500, 100_000)
	eachMode(t, func(t *testing.T, q *rig) {
		q.Unhurried()
		q.OK(q.SetRetention(q.Ctx, queue.Retention{OlderThan: time.Minute}))
		var sizes []int64
		for i := range batches {
			expect.Equal(t, "the batch's first id", q.MustEnqueue("task", nil).ID, int64(i*batch+1))
			q.finishN(batch - 1)
			expect.Equal(t, "jobs kept", q.MustStats().Succeeded, int64(batch))
			q.Clock.Advance(time.Minute)
			q.awaitPruning(0)
			q.Restart()
			sizes = append(sizes, q.MustStats().FileBytes)
		}
		// The file grows in steps that can double it, and without pruning it would grow fivefold.
		if sizes[batches-1] > 2*sizes[1] {
			t.Errorf("the file's size after each batch: %d", sizes)
		}
	})
}
