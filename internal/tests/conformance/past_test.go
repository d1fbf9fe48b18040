package conformance_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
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
			func() { q.EnqueueN("task", 3) },
			func() { q.RunOnce(q.WorkerFor("task", testqueue.Returning(errBoom))) },
			func() { q.OK(q.Cancel(q.Ctx, 2)) },
			func() { q.Drain(q.WorkerFor("task", succeed)) },
			func() { q.MustEnqueue("task", nil) },
			func() { q.OK(q.Retry(q.Ctx, 2)) },
			func() { q.Drain(q.WorkerFor("task", succeed)) },
		} {
			step()
			s := snapshot{points: []queue.Point{queue.AtSeq(q.MustStats().Seq), queue.AtTime(q.Now()), queue.AtTime(q.Now().Add(time.Minute - 1))}}
			for _, filter := range filters {
				s.lists = append(s.lists, q.MustList(filter))
			}
			snapshots = append(snapshots, s)
			q.Clock.Advance(time.Minute)
		}

		for _, s := range snapshots {
			for _, point := range s.points {
				past := q.At(point)
				for i, filter := range filters {
					expect.Equal(t, fmt.Sprintf("filter %d at %v", i, point), expect.All(t, past.List(q.Ctx, filter)), s.lists[i])
				}
				for _, want := range s.lists[0] {
					got, err := past.Get(q.Ctx, want.ID)
					q.OK(err)
					expect.Equal(t, fmt.Sprint("the job at ", point), got, want)
				}
				expect.Fails(t, expect.ErrorOf(past.Get(q.Ctx, int64(len(s.lists[0])+1))), queue.ErrNotFound)
			}
		}
	}, testqueue.CheckpointEvery(4))
}

func TestAPointInsideACommandIsRoundedDown(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("task", 2)
		q.RunOnce(q.WorkerFor("task", testqueue.Returning(errBoom)))
		expect.Equal(t, "jobs halfway through a batch", expect.All(t, q.At(queue.AtSeq(1)).List(q.Ctx, queue.Filter{})), nil)
		job, err := q.At(queue.AtSeq(q.MustEvents(0, queue.OfKind(queue.EventFailed))[0].Seq)).Get(q.Ctx, 1)
		q.OK(err)
		expect.Equal(t, "the state between a failure and its retry", job.State, queue.Running)
	})
}

func TestAPastListSpansPages(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.fillWithCrowd()
		q.EnqueueN("later", 600)
		past := q.At(queue.AtTime(epoch))
		expect.Equal(t, "queued", ids(expect.All(t, past.List(q.Ctx, queue.Filter{State: queue.Queued}))), upTo(crowd))
		expect.Equal(t, "newest", ids(expect.All(t, past.List(q.Ctx, queue.Filter{Newest: true}))), reversed(upTo(crowd)))
		expect.Equal(t, "succeeded", expect.All(t, past.List(q.Ctx, queue.Filter{State: queue.Succeeded})), nil)
	}, testqueue.CheckpointEvery(1000))
}
