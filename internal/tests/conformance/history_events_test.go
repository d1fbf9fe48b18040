package conformance_test

import (
	"iter"
	"slices"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
)

// reader returns a function that waits for the next event, and holds nothing between calls.
func (q *rig) reader(from int64, options ...queue.EventOption) func() (queue.Event, error) {
	next, stop := iter.Pull2(q.Events(q.Ctx, from, append(options, queue.Follow())...))
	q.T.Cleanup(stop)
	return func() (queue.Event, error) {
		event, err, _ := next()
		return event, err
	}
}

func (q *rig) read(next func() (queue.Event, error), n int) (events []queue.Event) {
	q.T.Helper()
	for range n {
		event, err := next()
		q.OK(err)
		events = append(events, event)
	}
	return events
}

func TestFiltersOfEventsAddUpAcrossPages(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.fillWithCrowd()
		const from = 1500
		want := slices.DeleteFunc(q.MustEvents(from), func(e queue.Event) bool {
			return crowdTask(e.Job) != "odd" || crowdQueue(e.Job) != "b" || e.Kind != queue.EventEnqueued && e.Kind != queue.EventDead
		})
		expect.Equal(t, "matching events", len(want), 250+100)
		filters := []queue.EventOption{queue.OfTask("odd"), queue.OfQueue("b"), queue.OfKind(queue.EventEnqueued, queue.EventDead)}
		expect.Equal(t, "read", q.MustEvents(from, filters...), want)

		next := q.reader(from, filters...)
		expect.Equal(t, "followed", q.read(next, len(want)), want)
		q.MustEnqueue("even", nil, queue.InQueue("b"))
		q.MustEnqueue("odd", nil, queue.InQueue("a"))
		latest := q.MustEnqueue("odd", nil, queue.InQueue("b"))
		expect.Equal(t, "the next to match", q.read(next, 1)[0].Job, latest.ID)
	})
}

func TestFollowersKeepUpWithTrafficAndCompaction(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		eager, stalled, traffic := q.reader(0), q.reader(0), q.startTraffic()
		seen, first := q.read(eager, 100), q.read(stalled, 1)
		for range 3 {
			q.OK(q.Compact(q.Ctx))
			seen = append(seen, q.read(eager, 300)...)
		}
		traffic.stop()
		all := q.MustEvents(0)
		expect.Equal(t, "the log", seqs(all), upTo(q.MustStats().Seq))
		expect.Equal(t, "the eager reader's events", append(seen, q.read(eager, len(all)-len(seen))...), all)
		expect.Equal(t, "the stalled reader's events", append(first, q.read(stalled, len(all)-1)...), all)
	}, testqueue.CheckpointEvery(100))
}

func TestAPruneTellsAFollowerWhatItHasMissed(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueue("task", nil)
		current, late := q.reader(0), q.reader(0)
		q.read(late, 1)
		q.Drain(q.WorkerFor("task", succeed))
		q.read(current, int(q.MustStats().Seq))
		q.MustPrune(queue.PruneOptions{})
		expect.Equal(t, "the jobs that are gone", slices.Collect(q.read(current, 1)[0].Pruned.All()), []int64{1})
		expect.Fails(t, expect.ErrorOf(late()), queue.ErrPruned)
	})
}
