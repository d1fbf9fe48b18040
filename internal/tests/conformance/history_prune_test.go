package conformance_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

func TestPruneDeletesOnlyWhatItIsAskedTo(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.fillWithCrowd()
		q.Clock.Advance(time.Hour - time.Second) // The cancelled jobs are a second short of an hour old.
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
			dry, before := step.options, q.MustStats()
			dry.DryRun = true
			expect.Equal(t, what+"a dry run", q.MustPrune(dry), want)
			after := q.MustStats()
			after.FileBytes = before.FileBytes // The file catches up in the background, with the tail or with a leader.
			expect.Equal(t, what+"stats after a dry run", after, before)

			expect.Equal(t, what+"pruned", q.MustPrune(step.options), want)
			left = slices.DeleteFunc(left, func(job queue.Job) bool { return job.State == step.deletes })
			expect.Equal(t, what+"jobs left", q.allJobs(), left)
			expect.Equal(t, what+"jobs counted", q.MustStats().Total(), int64(len(left)))
		}
		expect.Fails(t, expect.ErrorOf(q.Get(q.Ctx, 1)), queue.ErrNotFound)
		expect.Fails(t, expect.ErrorOf(q.History(q.Ctx, 1)), queue.ErrNotFound)
		expect.Fails(t, q.Retry(q.Ctx, 3), queue.ErrNotFound)
		expect.Fails(t, expect.ErrorOf(q.Prune(q.Ctx, queue.PruneOptions{OlderThan: -time.Second})), queue.ErrInvalid, "negative")
	}, testqueue.CheckpointEvery(1000))
}

func TestAReadOnlyQueueOnlyCountsWhatItWouldPrune(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.finishN(2)
		for _, path := range []string{q.Path, q.backUp(q.Queue)} {
			looker := q.openAlso(path, queue.ReadOnly())
			expect.Equal(t, "a dry run", looker.MustPrune(queue.PruneOptions{DryRun: true}), 2)
			expect.Fails(t, expect.ErrorOf(looker.Prune(q.Ctx, queue.PruneOptions{})), queue.ErrReadOnly)
			expect.Fails(t, looker.Compact(q.Ctx), queue.ErrReadOnly)
			expect.Fails(t, looker.SetRetention(q.Ctx, queue.Retention{OlderThan: 1}), queue.ErrReadOnly)
			expect.Equal(t, "jobs", looker.MustStats().Succeeded, 2)
		}
	})
}

func TestPruneSparesAJobThatIsStillNeeded(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.finishN(1)
		q.MustEnqueue("task", nil, queue.After(1), queue.Delay(time.Hour))
		q.MustEnqueue("task", nil)
		g, _ := q.startGate("task")
		q.OK(q.Cancel(q.Ctx, expect.Receive(q.T, g.started)))
		expect.Equal(t, "a parent or a job whose handler runs is pruned", q.MustPrune(queue.PruneOptions{}), 0)

		g.outcome <- nil
		q.follow(queue.EventSettled)()
		q.OK(q.Cancel(q.Ctx, 2))
		expect.Equal(t, "pruned afterwards", q.MustPrune(queue.PruneOptions{}), 3)
	})
}

// afterEachUpkeep runs check now, and after each thing that could make a queue forget.
func (q *rig) afterEachUpkeep(check func(q *rig, when string)) {
	q.T.Helper()
	check(q, "at once")
	q.Restart()
	check(q, "after a restart")
	q.OK(q.Rebuild(q.Ctx))
	check(q, "after a rebuild")
	q.Restart()
	check(q, "after a rebuild and a restart")
	check(q.openAlso(q.backUp(q.Queue)), "in a backup")
}

func TestBelowTheHorizonTheQueueRefusesToTellHalfTheTruth(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		survivor := q.MustEnqueue("task", nil, queue.Delay(time.Hour))
		q.Clock.Advance(time.Minute)
		q.finishN(3)
		horizon := q.MustStats().Seq + 1
		q.Clock.Advance(time.Minute)
		q.MustEnqueue("task", nil)
		q.MustPrune(queue.PruneOptions{})

		q.afterEachUpkeep(func(q *rig, when string) {
			expect.Equal(t, "the horizon "+when, q.MustStats().Horizon, horizon)
			for _, point := range []queue.Point{queue.AtSeq(1), queue.AtSeq(horizon - 2), queue.AtTime(epoch)} {
				past := q.At(point)
				expect.Fails(t, expect.ErrorOf(past.Stats(q.Ctx)), queue.ErrPruned, fmt.Sprint("complete from event ", horizon))
				expect.Fails(t, firstError(past.List(q.Ctx, queue.Filter{})), queue.ErrPruned)
				job, err := past.Get(q.Ctx, survivor.ID)
				q.OK(err)
				expect.Equal(t, "a job that was kept, "+when, job, survivor)
			}
			expect.Fails(t, firstError(q.Events(q.Ctx, horizon-1)), queue.ErrPruned)
			expect.Equal(t, "events from the horizon "+when, seqs(q.MustEvents(horizon)), []int64{horizon, horizon + 1})
			expect.Equal(t, "events of the kept job "+when, seqs(q.MustEvents(0, queue.OfJob(1))), []int64{1})
			expect.Equal(t, "kept events "+when, seqs(q.MustEvents(0, queue.Kept())), []int64{1, 5, horizon, horizon + 1})
			expect.Equal(t, "jobs at the horizon "+when, ids(expect.All(t, q.At(queue.AtSeq(horizon)).List(q.Ctx, queue.Filter{}))), []int64{1, 5})
			expect.Equal(t, "counts at the horizon "+when, q.statsAt(queue.AtSeq(horizon)).Counts, queue.Counts{Queued: 2, Due: 1})
		})
	})
}

func TestTheIDsOfPrunedJobsAreNeverUsedAgain(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.finishN(5)
		next := int64(6)
		q.afterEachUpkeep(func(q *rig, when string) {
			id := q.MustEnqueue("task", nil).ID
			if id < next || id > next && when != "in a backup" {
				t.Errorf("the next id %s is %d, want %d", when, id, next)
			}
			next = id
			q.OK(q.Cancel(q.Ctx, next))
			q.MustPrune(queue.PruneOptions{})
			expect.Equal(t, "jobs left "+when, q.allJobs(), nil)
			next++
		})
	})
}
