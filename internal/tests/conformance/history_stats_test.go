package conformance_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// liveEventfully takes many steps of every sort, a minute apart, and returns the stats after each.
func (q *rig) liveEventfully(steps int) (stats []queue.Stats, times []time.Time) {
	random := rand.New(rand.NewPCG(1, 2))
	w := q.workerFor("task", func(_ context.Context, job *rawJob) error {
		q.clock.Advance(time.Second)
		return []error{nil, nil, errBoom, worker.Permanent(errBoom), worker.Snooze(time.Hour)}[(int(job.ID)+job.Attempt)%5]
	}, worker.Concurrency(1))
	for step := range steps {
		name := queue.InQueue(crowdQueue(int64(step)))
		q.enqueueN("task", 1+random.IntN(6), name, queue.Delay(time.Duration(random.IntN(3))*4*time.Minute))
		switch job := q.get(1 + random.Int64N(q.stats().Total())); {
		case job.State == queue.Dead || job.State == queue.Cancelled:
			q.ok(q.Retry(q.ctx, job.ID))
		case !job.State.Finished():
			q.ok(q.Cancel(q.ctx, job.ID))
		}
		if step%3 == 0 {
			q.drain(w)
		}
		switch step % 16 {
		case 5:
			q.ok(q.Pause(q.ctx, "b"))
		case 9:
			q.ok(q.Resume(q.ctx, "b"))
		}
		stats, times = append(stats, timeless(q.stats())), append(times, q.now())
		q.clock.Advance(time.Minute)
	}
	return stats, times
}

func TestPastStatsAreExactAcrossCheckpoints(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		stats, times := q.liveEventfully(36)
		q.afterEachUpkeep(func(q *rig, when string) {
			for i, want := range stats {
				equal(t, fmt.Sprint("by time, step ", i, " ", when), q.statsAt(queue.AtTime(times[i])), want)
				equal(t, fmt.Sprint("by event, step ", i, " ", when), q.statsAt(queue.AtSeq(want.Seq)), want)
			}
		})
	}, checkpointEvery(16))
}

func TestPastStatsAfterAPruneCountTheJobsThatAreListed(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		stats, _ := q.liveEventfully(36)
		q.pruned(queue.PruneOptions{OlderThan: 20 * time.Minute, Dead: true})
		horizon := q.stats().Horizon
		stats = slices.DeleteFunc(stats, func(s queue.Stats) bool { return s.Seq < horizon })
		equal(t, "points lie on both sides of the horizon", len(stats) > 10 && len(stats) < 36, true)
		q.afterEachUpkeep(func(q *rig, when string) {
			for _, s := range stats {
				point, listed := queue.AtSeq(s.Seq), map[queue.State]int64{}
				for _, job := range collect(t, q.At(point).List(q.ctx, queue.Filter{})) {
					listed[job.State]++
				}
				got := q.statsAt(point)
				equal(t, fmt.Sprint("counts at event ", s.Seq, " ", when),
					[]int64{got.Queued, got.Retrying, got.Succeeded, got.Dead, got.Cancelled},
					[]int64{listed[queue.Queued], listed[queue.Retrying], listed[queue.Succeeded], listed[queue.Dead], listed[queue.Cancelled]})
			}
		})
	}, checkpointEvery(16))
}

func TestCountsAndTheFirstPageAreExactAtAnySizeUnderLoad(t *testing.T) {
	const deadEvery, page, round = 20, 50, 1000
	eachMode(t, func(t *testing.T, q *rig) {
		q.unhurried()
		w := q.workerFor("task", func(_ context.Context, job *rawJob) error {
			if job.ID%deadEvery == 0 {
				return worker.Permanent(errBoom)
			}
			return nil
		}, worker.Concurrency(500))
		var jobs int64
		for _, size := range []int{1000, sized(12_000, 5_000_000)} {
			for ; jobs < int64(size); jobs += round {
				q.enqueueN("task", round)
				q.drain(w)
			}
			full := q.stats()
			var newestDead []int64
			for id := full.Total(); len(newestDead) < page; id -= deadEvery {
				newestDead = append(newestDead, id)
			}
			want, traffic := queue.Counts{Succeeded: jobs - jobs/deadEvery, Dead: jobs / deadEvery}, q.startTraffic()
			for range 3 {
				traffic.flow()
				now := q.stats()
				equal(t, "counts", now.Queues[queue.DefaultQueue], want)
				equal(t, "jobs of a batch in part", now.Queues["traffic"].Total()%trafficBatch, 0)
				equal(t, "the present, seen as the past", q.statsAt(queue.AtSeq(now.Seq)), timeless(now))
				equal(t, "the past", q.statsAt(queue.AtSeq(full.Seq)), timeless(full))
				equal(t, "the first page", ids(q.list(queue.Filter{Limit: page})), upTo(page))
				equal(t, "the newest dead", ids(q.list(queue.Filter{State: queue.Dead, Newest: true, Limit: page})), newestDead)
			}
			traffic.stop()
		}
	})
}
