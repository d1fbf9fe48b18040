package engine_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

// runJobs runs n jobs to their ends, a second apart. They succeed, or die of verdict.
func (q *rig) runJobs(clock *clockwork.FakeClock, n int, verdict error) {
	q.t.Helper()
	w := worker.New(q.Queue)
	worker.Handle(w, task, func(context.Context, *worker.Job[int]) error { return verdict })
	for range n {
		q.enqueue(1, queue.MaxAttempts(1))
		q.ok(w.Drain(q.t.Context()))
		clock.Advance(time.Second)
	}
}

func (q *rig) prune() {
	q.t.Helper()
	_, err := q.Prune(q.t.Context(), queue.PruneOptions{OlderThan: time.Nanosecond})
	q.ok(err)
}

func (q *rig) failuresSince(since time.Time) (n int64) {
	q.t.Helper()
	groups, err := q.Errors(q.t.Context(), queue.ErrorFilter{Since: since})
	q.ok(err)
	for _, group := range groups {
		n += group.Count
	}
	return n
}

func TestErrorsSinceIsExactAfterTheClockWasSetBack(t *testing.T) {
	for _, every := range []int64{1, 7, 1000} {
		clock := clockwork.NewFakeClock()
		withRig(t, func(t *testing.T, q *rig) {
			q.runJobs(clock, 2, errInjected)
			since := clock.Now()
			q.runJobs(clock, 3, errInjected)
			q.runJobs(clock, 1, nil)
			check := func(when string) {
				equal(t, fmt.Sprint("failures ", when, ", every ", every), q.failuresSince(since), 3)
			}
			check("at first")
			q.prune() // The dead jobs stay, before the horizon.
			clock.Advance(-time.Hour)
			q.runJobs(clock, 20, errInjected)
			check("after the jump")
			q.runJobs(clock, 1, nil)
			q.prune()
			q.runJobs(clock, 5, errInjected)
			check("after another prune")
			q.ok(q.Rebuild(t.Context()))
			check("after a rebuild")
		}, checkpointEvery(every), func(c *backend.Config) { c.Clock = clock })
	}
}

func TestActivityCountsFromTheHorizonOnHoweverItWasDerived(t *testing.T) {
	for _, every := range []int64{1, 7, 1000} {
		clock := clockwork.NewFakeClock()
		withRig(t, func(t *testing.T, q *rig) {
			start := clock.Now()
			q.runJobs(clock, 2, errInjected)
			q.runJobs(clock, 3, nil)
			q.runJobs(clock, 4, errInjected)
			q.prune()
			q.runJobs(clock, 1, nil)
			check := func(when string) {
				steps, err := q.Activity(t.Context(), start, time.Hour, 1)
				q.ok(err)
				want := queue.Activity{Time: steps[0].Time, Enqueued: 5, Succeeded: 1, Failed: 4, Dead: 4}
				equal(t, fmt.Sprint("activity ", when, ", every ", every), steps[0], want)
			}
			check("after a prune")
			q.ok(q.Rebuild(t.Context()))
			check("after a rebuild")
		}, checkpointEvery(every), func(c *backend.Config) { c.Clock = clock })
	}
}

func TestErrorsSinceLeavesOutWhatFailedAfterTheClockWasSetBack(t *testing.T) {
	clock := clockwork.NewFakeClock()
	withRig(t, func(t *testing.T, q *rig) {
		since := clock.Now()
		q.start(func(*worker.Job[int]) error { return errInjected })
		for range 20 {
			q.enqueue(1, queue.Delay(time.Hour))
		}
		clock.Advance(-time.Hour)
		q.enqueue(1)
		_, err := q.Wait(t.Context(), 21)
		q.ok(err)
		groups, err := q.Errors(t.Context(), queue.ErrorFilter{Since: since})
		q.ok(err)
		equal(t, "groups of errors", len(groups), 0)
	}, func(c *backend.Config) { c.Clock = clock })
}
