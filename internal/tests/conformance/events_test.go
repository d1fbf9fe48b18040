package conformance_test

import (
	"context"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func seqs(events []queue.Event) (seqs []int64) {
	for _, event := range events {
		seqs = append(seqs, event.Seq)
	}
	return seqs
}

func TestEventsCanBeNarrowed(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("a", nil)                         // 1
		q.MustEnqueue("b", nil, queue.InQueue("other")) // 2
		q.OK(q.Cancel(q.Ctx, 2))                        // 3
		q.Drain(q.WorkerFor("a", succeed))              // 4 announced, 5 claimed, 6 succeeded
		expect.Equal(t, "all", seqs(q.MustEvents(0)), upTo(6))
		expect.Equal(t, "from 5", seqs(q.MustEvents(5)), []int64{5, 6})
		expect.Equal(t, "past the end", seqs(q.MustEvents(7)), nil)
		expect.Equal(t, "of kinds", seqs(q.MustEvents(0, queue.OfKind(queue.EventCancelled, queue.EventClaimed))), []int64{3, 5})
		expect.Equal(t, "of a job", seqs(q.MustEvents(2, queue.OfJob(1))), []int64{5, 6})
		expect.Equal(t, "of a task", seqs(q.MustEvents(2, queue.OfTask("a"))), []int64{4, 5, 6})
		expect.Equal(t, "of a queue", seqs(q.MustEvents(0, queue.OfQueue("other"))), []int64{2, 3})
		expect.Equal(t, "the event in a history", q.MustHistory(1)[1].Event, q.MustEvents(5)[0])
		expect.Fails(t, firstError(q.Events(q.Ctx, 0, queue.OfJob(3))), queue.ErrNotFound)
	})
}

func TestASlowFollowerMissesNothingAndHoldsNobodyUp(t *testing.T) {
	const jobs, events = 2000, 3*2000 + 1
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("task", jobs)
		ctx, cancel := context.WithCancel(q.Ctx)
		defer cancel()
		var seen []int64
		var last error
		for event, err := range q.Events(ctx, 0, queue.Follow()) {
			last = err
			if err != nil {
				continue
			}
			seen = append(seen, event.Seq)
			switch event.Seq {
			case 1:
				q.Drain(q.WorkerFor("task", succeed, worker.Concurrency(500)))
			case events:
				cancel()
			}
		}
		expect.Equal(t, "events followed", seen, upTo(events))
		expect.Fails(t, last, context.Canceled)
		expect.Equal(t, "events read afterwards", seqs(q.MustEvents(0)), upTo(events))
	}, testqueue.CheckpointEvery(1000))
}
