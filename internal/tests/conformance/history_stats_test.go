package conformance_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// liveEventfully takes many steps of every sort, a minute apart, and returns the stats after each.
func (q *rig) liveEventfully(steps int) (stats []queue.Stats, times []time.Time) {
	random := rand.New(rand.NewPCG(1, 2))
	w := q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
		q.Clock.Advance(time.Second)
		return []error{nil, nil, errBoom, worker.Permanent(errBoom), worker.Snooze(time.Hour)}[(int(job.ID)+job.Attempt)%5]
	}, worker.Concurrency(1))
	for step := range steps {
		name := queue.InQueue(crowdQueue(int64(step)))
		q.EnqueueN("task", 1+random.IntN(6), name, queue.Delay(time.Duration(random.IntN(3))*4*time.Minute))
		switch job := q.MustGet(1 + random.Int64N(q.MustStats().Total())); {
		case job.State == queue.Dead || job.State == queue.Cancelled:
			q.OK(q.Retry(q.Ctx, job.ID))
		case !job.State.Finished():
			q.OK(q.Cancel(q.Ctx, job.ID))
		}
		if step%3 == 0 {
			q.Drain(w)
		}
		switch step % 16 {
		case 5:
			q.OK(q.Pause(q.Ctx, "b"))
		case 9:
			q.OK(q.Resume(q.Ctx, "b"))
		}
		stats, times = append(stats, timeless(q.MustStats())), append(times, q.Now())
		q.Clock.Advance(time.Minute)
	}
	return stats, times
}

func TestPastStatsAreExactAcrossCheckpoints(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		stats, times := q.liveEventfully(36)
		q.afterEachUpkeep(func(q *rig, when string) {
			for i, want := range stats {
				expect.Equal(t, fmt.Sprint("by time, step ", i, " ", when), q.statsAt(queue.AtTime(times[i])), want)
				expect.Equal(t, fmt.Sprint("by event, step ", i, " ", when), q.statsAt(queue.AtSeq(want.Seq)), want)
			}
		})
	}, testqueue.CheckpointEvery(16))
}

func TestPastStatsAfterAPruneCountTheJobsThatAreListed(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		stats, _ := q.liveEventfully(36)
		q.MustPrune(queue.PruneOptions{OlderThan: 20 * time.Minute, Dead: true})
		horizon := q.MustStats().Horizon
		stats = slices.DeleteFunc(stats, func(s queue.Stats) bool { return s.Seq < horizon })
		expect.Equal(t, "points lie on both sides of the horizon", len(stats) > 10 && len(stats) < 36, true)
		q.afterEachUpkeep(func(q *rig, when string) {
			for _, s := range stats {
				point, listed := queue.AtSeq(s.Seq), map[queue.State]int64{}
				for _, job := range expect.All(t, q.At(point).List(q.Ctx, queue.Filter{})) {
					listed[job.State]++
				}
				got := q.statsAt(point)
				expect.Equal(t, fmt.Sprint("counts at event ", s.Seq, " ", when),
					[]int64{got.Queued, got.Retrying, got.Succeeded, got.Dead, got.Cancelled},
					[]int64{listed[queue.Queued], listed[queue.Retrying], listed[queue.Succeeded], listed[queue.Dead], listed[queue.Cancelled]})
			}
		})
	}, testqueue.CheckpointEvery(16))
}

func TestCountsAndTheFirstPageAreExactAtAnySizeUnderLoad(t *testing.T) {
	const deadEvery, page, round = 20, 50, 1000
	eachMode(t, func(t *testing.T, q *rig) {
		q.Unhurried()
		w := q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
			if job.ID%deadEvery == 0 {
				return worker.Permanent(errBoom)
			}
			return nil
		}, worker.Concurrency(500))
		var jobs int64
		for _, size := range []int{1000, sized(12_000, 5_000_000)} {
			for ; jobs < int64(size); jobs += round {
				q.EnqueueN("task", round)
				q.Drain(w)
			}
			full := q.MustStats()
			var newestDead []int64
			for id := full.Total(); len(newestDead) < page; id -= deadEvery {
				newestDead = append(newestDead, id)
			}
			want, traffic := queue.Counts{Succeeded: jobs - jobs/deadEvery, Dead: jobs / deadEvery}, q.startTraffic()
			for range 3 {
				traffic.flow()
				now := q.MustStats()
				expect.Equal(t, "counts", now.Queues[queue.DefaultQueue], want)
				expect.Equal(t, "jobs of a batch in part", now.Queues["traffic"].Total()%trafficBatch, 0)
				expect.Equal(t, "the present, seen as the past", q.statsAt(queue.AtSeq(now.Seq)), timeless(now))
				expect.Equal(t, "the past", q.statsAt(queue.AtSeq(full.Seq)), timeless(full))
				expect.Equal(t, "the first page", ids(q.MustList(queue.Filter{Limit: page})), upTo(page))
				expect.Equal(t, "the newest dead", ids(q.MustList(queue.Filter{State: queue.Dead, Newest: true, Limit: page})), newestDead)
			}
			traffic.stop()
		}
	})
}
