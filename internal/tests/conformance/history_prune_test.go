package conformance_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
)

func TestPruneDeletesOnlyWhatItIsAskedTo(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.fillWithCrowd()
		q.clock.Advance(time.Hour - time.Second) // The cancelled jobs are a second short of an hour old.
		left := q.allJobs()
		for _, step := range []struct {
			options queue.PruneOptions
			deletes queue.State
		}{
			{queue.PruneOptions{OlderThan: time.Hour + 1, Dead: true}, ""},
			{queue.PruneOptions{OlderThan: time.Hour}, queue.Succeeded},
			{queue.PruneOptions{OlderThan: time.Hour, Dead: true}, queue.Dead},
			{queue.PruneOptions{}, queue.Cancelled},
			{queue.PruneOptions{Dead: true}, ""},
		} {
			what, want := fmt.Sprintf("%+v: ", step.options), int64(len(crowdIDs(inState(step.deletes))))
			dry, before := step.options, q.stats()
			dry.DryRun = true
			equal(t, what+"a dry run", q.pruned(dry), want)
			after := q.stats()
			after.FileBytes = before.FileBytes // The file catches up in the background, with the tail or with a leader.
			equal(t, what+"stats after a dry run", after, before)

			equal(t, what+"pruned", q.pruned(step.options), want)
			left = slices.DeleteFunc(left, func(job queue.Job) bool { return job.State == step.deletes })
			equal(t, what+"jobs left", q.allJobs(), left)
			equal(t, what+"jobs counted", q.stats().Total(), int64(len(left)))
		}
		fails(t, errorOf(q.Get(q.ctx, 1)), queue.ErrNotFound)
		fails(t, errorOf(q.History(q.ctx, 1)), queue.ErrNotFound)
		fails(t, q.Retry(q.ctx, 3), queue.ErrNotFound)
		fails(t, errorOf(q.Prune(q.ctx, queue.PruneOptions{OlderThan: -time.Second})), queue.ErrInvalid, "negative")
	}, checkpointEvery(1000))
}

func TestAReadOnlyQueueOnlyCountsWhatItWouldPrune(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.finishN(2)
		for _, path := range []string{q.path, q.backUp(q.Queue)} {
			looker := q.openAlso(path, queue.ReadOnly())
			equal(t, "a dry run", looker.pruned(queue.PruneOptions{DryRun: true}), 2)
			fails(t, errorOf(looker.Prune(q.ctx, queue.PruneOptions{})), queue.ErrReadOnly)
			fails(t, looker.Compact(q.ctx), queue.ErrReadOnly)
			fails(t, looker.SetRetention(q.ctx, queue.Retention{OlderThan: 1}), queue.ErrReadOnly)
			equal(t, "jobs", looker.stats().Succeeded, 2)
		}
	})
}

func TestPruneSparesAJobThatIsStillNeeded(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.finishN(1)
		q.enqueue("task", nil, queue.After(1), queue.Delay(time.Hour))
		q.enqueue("task", nil)
		g, _ := q.startGate("task")
		q.ok(q.Cancel(q.ctx, receive(q, g.started)))
		equal(t, "a parent or a job whose handler runs is pruned", q.pruned(queue.PruneOptions{}), 0)

		g.outcome <- nil
		q.follow(queue.EventSettled)()
		q.ok(q.Cancel(q.ctx, 2))
		equal(t, "pruned afterwards", q.pruned(queue.PruneOptions{}), 3)
	})
}

// afterEachUpkeep runs check now, and after each thing that could make a queue forget.
func (q *rig) afterEachUpkeep(check func(q *rig, when string)) {
	q.t.Helper()
	check(q, "at once")
	q.restart()
	check(q, "after a restart")
	q.ok(q.Rebuild(q.ctx))
	check(q, "after a rebuild")
	q.restart()
	check(q, "after a rebuild and a restart")
	check(q.openAlso(q.backUp(q.Queue)), "in a backup")
}

func TestBelowTheHorizonTheQueueRefusesToTellHalfTheTruth(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		survivor := q.enqueue("task", nil, queue.Delay(time.Hour))
		q.clock.Advance(time.Minute)
		q.finishN(3)
		horizon := q.stats().Seq + 1
		q.clock.Advance(time.Minute)
		q.enqueue("task", nil)
		q.pruned(queue.PruneOptions{})

		q.afterEachUpkeep(func(q *rig, when string) {
			equal(t, "the horizon "+when, q.stats().Horizon, horizon)
			for _, point := range []queue.Point{queue.AtSeq(1), queue.AtSeq(horizon - 2), queue.AtTime(epoch)} {
				past := q.At(point)
				fails(t, errorOf(past.Stats(q.ctx)), queue.ErrPruned, fmt.Sprint("complete from event ", horizon))
				fails(t, firstError(past.List(q.ctx, queue.Filter{})), queue.ErrPruned)
				job, err := past.Get(q.ctx, survivor.ID)
				q.ok(err)
				equal(t, "a job that was kept, "+when, job, survivor)
			}
			fails(t, firstError(q.Events(q.ctx, horizon-1)), queue.ErrPruned)
			equal(t, "events from the horizon "+when, seqs(q.events(horizon)), []int64{horizon, horizon + 1})
			equal(t, "events of the kept job "+when, seqs(q.events(0, queue.OfJob(1))), []int64{1})
			equal(t, "kept events "+when, seqs(q.events(0, queue.Kept())), []int64{1, 5, horizon, horizon + 1})
			equal(t, "jobs at the horizon "+when, ids(collect(t, q.At(queue.AtSeq(horizon)).List(q.ctx, queue.Filter{}))), []int64{1, 5})
			equal(t, "counts at the horizon "+when, q.statsAt(queue.AtSeq(horizon)).Counts, queue.Counts{Queued: 2, Due: 1})
		})
	})
}

func TestTheIDsOfPrunedJobsAreNeverUsedAgain(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.finishN(5)
		next := int64(6)
		q.afterEachUpkeep(func(q *rig, when string) {
			id := q.enqueue("task", nil).ID
			if id < next || id > next && when != "in a backup" {
				t.Errorf("the next id %s is %d, want %d", when, id, next)
			}
			next = id
			q.ok(q.Cancel(q.ctx, next))
			q.pruned(queue.PruneOptions{})
			equal(t, "jobs left "+when, q.allJobs(), nil)
			next++
		})
	})
}
