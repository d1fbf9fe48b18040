package conformance_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
)

func TestThePastAnswersAsThePresentDid(t *testing.T) {
	filters := []queue.Filter{{}, {Newest: true}, {State: queue.Queued}, {State: queue.Failed}, {State: queue.Succeeded}, {Newest: true, Limit: 1}}
	type snapshot struct {
		points []queue.Point
		lists  [][]queue.Job
	}
	eachMode(t, func(t *testing.T, q *rig) {
		var snapshots []snapshot
		for _, step := range []func(){
			func() {},
			func() { q.enqueueN("task", 3) },
			func() { q.runOnce(q.workerFor("task", returning(errBoom))) },
			func() { q.ok(q.Cancel(q.ctx, 2)) },
			func() { q.drain(q.workerFor("task", succeed)) },
			func() { q.enqueue("task", nil) },
			func() { q.ok(q.Retry(q.ctx, 2)) },
			func() { q.drain(q.workerFor("task", succeed)) },
		} {
			step()
			s := snapshot{points: []queue.Point{queue.AtSeq(q.stats().Seq), queue.AtTime(q.now()), queue.AtTime(q.now().Add(time.Minute - 1))}}
			for _, filter := range filters {
				s.lists = append(s.lists, q.list(filter))
			}
			snapshots = append(snapshots, s)
			q.clock.Advance(time.Minute)
		}

		for _, s := range snapshots {
			for _, point := range s.points {
				past := q.At(point)
				for i, filter := range filters {
					equal(t, fmt.Sprintf("filter %d at %v", i, point), collect(t, past.List(q.ctx, filter)), s.lists[i])
				}
				for _, want := range s.lists[0] {
					got, err := past.Get(q.ctx, want.ID)
					q.ok(err)
					equal(t, fmt.Sprint("the job at ", point), got, want)
				}
				fails(t, errorOf(past.Get(q.ctx, int64(len(s.lists[0])+1))), queue.ErrNotFound)
			}
		}
	}, checkpointEvery(4))
}

func TestAPointInsideACommandIsRoundedDown(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueueN("task", 2)
		q.runOnce(q.workerFor("task", returning(errBoom)))
		equal(t, "jobs halfway through a batch", collect(t, q.At(queue.AtSeq(1)).List(q.ctx, queue.Filter{})), nil)
		job, err := q.At(queue.AtSeq(q.events(0, queue.OfKind(queue.EventFailed))[0].Seq)).Get(q.ctx, 1)
		q.ok(err)
		equal(t, "the state between a failure and its retry", job.State, queue.Running)
	})
}

func TestAPastListSpansPages(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.fillWithCrowd()
		q.enqueueN("later", 600)
		past := q.At(queue.AtTime(epoch))
		equal(t, "queued", ids(collect(t, past.List(q.ctx, queue.Filter{State: queue.Queued}))), upTo(crowd))
		equal(t, "newest", ids(collect(t, past.List(q.ctx, queue.Filter{Newest: true}))), reversed(upTo(crowd)))
		equal(t, "succeeded", collect(t, past.List(q.ctx, queue.Filter{State: queue.Succeeded})), nil)
	}, checkpointEvery(1000))
}
