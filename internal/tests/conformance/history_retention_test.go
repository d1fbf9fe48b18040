package conformance_test

import (
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func (q *rig) retention() queue.Retention {
	q.t.Helper()
	keep, err := q.Retention(q.ctx)
	q.ok(err)
	return keep
}

// awaitPruning keeps the clock moving, because the next round may be timed from just after a jump.
func (q *rig) awaitPruning(jobsLeft int64) {
	q.t.Helper()
	q.until("old jobs are pruned", func() bool {
		q.clock.Advance(time.Second)
		return q.stats().Total() <= jobsLeft
	})
}

func TestRetentionPrunesAsTimePassesAndOutlivesRestarts(t *testing.T) {
	const month = 30 * 24 * time.Hour
	eachMode(t, func(t *testing.T, q *rig) {
		equal(t, "the default", q.retention(), queue.Retention{})
		q.enqueue("task", nil)
		q.runOnce(q.workerFor("task", returning(worker.Permanent(errBoom))))
		q.finishN(1)
		keep := queue.Retention{OlderThan: 2 * month}
		q.ok(q.SetRetention(q.ctx, keep))
		q.ok(q.SetRetention(q.ctx, keep))
		equal(t, "settings stored", len(q.events(0, queue.OfKind(queue.EventRetentionSet))), 1)
		q.clock.Advance(month)
		q.finishN(1)

		q.clock.Advance(month)
		q.awaitPruning(2)
		equal(t, "jobs after two months", ids(q.allJobs()), []int64{1, 3})

		q.ok(q.Rebuild(q.ctx))
		q.whileClosed(func() { q.clock.Advance(month) })
		equal(t, "the setting after a restart", q.retention(), keep)
		q.until("opening has pruned", func() bool { return q.stats().Succeeded == 0 })
		equal(t, "jobs after three months", ids(q.allJobs()), []int64{1})

		keep.Dead = true
		q.ok(q.SetRetention(q.ctx, keep))
		q.until("the new setting has pruned", func() bool { return q.stats().Dead == 0 })
	})
}

func TestRetentionCanBeTurnedOff(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		fails(t, q.SetRetention(q.ctx, queue.Retention{OlderThan: -1}), queue.ErrInvalid, "negative")
		q.ok(q.SetRetention(q.ctx, queue.Retention{OlderThan: time.Hour}))
		q.finishN(3)
		q.ok(q.SetRetention(q.ctx, queue.Retention{}))
		q.whileClosed(func() { q.clock.Advance(1000 * time.Hour) })
		q.finishN(1)
		equal(t, "the setting", q.retention(), queue.Retention{})
		equal(t, "jobs", ids(q.allJobs()), upTo(4))
	})
}

func TestWithShortRetentionTheFileLevelsOff(t *testing.T) {
	const batches = 10
	batch := sized(1500, 100_000)
	eachMode(t, func(t *testing.T, q *rig) {
		q.unhurried()
		q.ok(q.SetRetention(q.ctx, queue.Retention{OlderThan: time.Minute}))
		var sizes []int64
		for i := range batches {
			equal(t, "the batch's first id", q.enqueue("task", nil).ID, int64(i*batch+1))
			q.finishN(batch - 1)
			equal(t, "jobs kept", q.stats().Succeeded, int64(batch))
			q.clock.Advance(time.Minute)
			q.awaitPruning(0)
			q.restart()
			sizes = append(sizes, q.stats().FileBytes)
		}
		// The file grows in steps that can double it, and without pruning it would grow fivefold.
		if sizes[batches-1] > 2*sizes[1] {
			t.Errorf("the file's size after each batch: %d", sizes)
		}
	})
}
