package conformance_test

import (
	"context"
	"testing"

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
		q.enqueue("a", nil)                         // 1
		q.enqueue("b", nil, queue.InQueue("other")) // 2
		q.ok(q.Cancel(q.ctx, 2))                    // 3
		q.drain(q.workerFor("a", succeed))          // 4 announced, 5 claimed, 6 succeeded
		equal(t, "all", seqs(q.events(0)), upTo(6))
		equal(t, "from 5", seqs(q.events(5)), []int64{5, 6})
		equal(t, "past the end", seqs(q.events(7)), nil)
		equal(t, "of kinds", seqs(q.events(0, queue.OfKind(queue.EventCancelled, queue.EventClaimed))), []int64{3, 5})
		equal(t, "of a job", seqs(q.events(2, queue.OfJob(1))), []int64{5, 6})
		equal(t, "of a task", seqs(q.events(2, queue.OfTask("a"))), []int64{4, 5, 6})
		equal(t, "of a queue", seqs(q.events(0, queue.OfQueue("other"))), []int64{2, 3})
		equal(t, "the event in a history", q.history(1)[1].Event, q.events(5)[0])
		fails(t, firstError(q.Events(q.ctx, 0, queue.OfJob(3))), queue.ErrNotFound)
	})
}

func TestASlowFollowerMissesNothingAndHoldsNobodyUp(t *testing.T) {
	const jobs, events = 2000, 3*2000 + 1
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueueN("task", jobs)
		ctx, cancel := context.WithCancel(q.ctx)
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
				q.drain(q.workerFor("task", succeed, worker.Concurrency(500)))
			case events:
				cancel()
			}
		}
		equal(t, "events followed", seen, upTo(events))
		fails(t, last, context.Canceled)
		equal(t, "events read afterwards", seqs(q.events(0)), upTo(events))
	}, checkpointEvery(1000))
}
