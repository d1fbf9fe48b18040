package engine_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func succeed(*worker.Job[int]) error { return nil }

func TestClaimsShareTheCommitsOfEnqueuesAndCompletions(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		finish := make(chan error)
		q.start(func(*worker.Job[int]) error { return <-finish }, worker.Concurrency(1))
		equal(t, "commits to enqueue and claim", q.commitsOf(func() { q.enqueue(2) }), 1)
		q.expectStory(1, "enqueued claimed")
		equal(t, "commits to complete and claim", q.commitsOf(func() { finish <- nil }), 1)
		q.expectStory(1, "enqueued claimed succeeded")
		q.expectStory(2, "enqueued claimed")
		close(finish)
	})
}

// holdCommits makes commits wait, just after they have landed, until release is called.
func (q *rig) holdCommits() (release func()) {
	held := make(chan struct{})
	q.wrapCommits(func(commit func() error) error {
		defer func() { <-held }()
		return commit()
	})
	return func() { close(held) }
}

func TestCallersThatArriveDuringACommitShareTheNext(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		start := time.Now()
		equal(t, "commits", q.commitsOf(func() {
			defer q.holdCommits()()
			for range 50 {
				go q.enqueue(1)
				synctest.Wait()
			}
		}), 2)
		equal(t, "jobs", q.stats().Queued, 50)
		equal(t, "time spent on timers", time.Since(start), 0)
	})
}

func TestNothingIsAcknowledgedOrRunBeforeItsCommitHasReturned(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		var effects atomic.Int32
		q.start(func(*worker.Job[int]) error {
			effects.Add(1)
			return nil
		})
		release := q.holdCommits()
		go func() {
			q.enqueue(1)
			effects.Add(1)
		}()
		synctest.Wait()
		equal(t, "effects before", effects.Load(), 0)
		release()
		synctest.Wait()
		equal(t, "effects after", effects.Load(), 2)
	})
}

func TestCloseFinishesTheWritesThatItHasAccepted(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		release := q.holdCommits()
		for range 3 {
			go q.enqueue(1)
			synctest.Wait()
		}
		closed := make(chan error)
		go func() { closed <- q.Close() }()
		synctest.Wait()
		fails(t, q.do(twoJobs("")), queue.ErrClosed)
		release()
		q.ok(<-closed)
		q.open()
		equal(t, "jobs", q.stats().Queued, 3)
	})
}

// The writer reads the clock at each turn, so a countingClock shows whether it polls.
type countingClock struct {
	clockwork.Clock
	reads atomic.Int64
}

func (c *countingClock) Now() time.Time {
	c.reads.Add(1)
	return c.Clock.Now()
}

func TestAnIdleEngineSleepsUntilAJobIsDue(t *testing.T) {
	clock := &countingClock{Clock: clockwork.NewRealClock()}
	withRig(t, func(t *testing.T, q *rig) {
		for i := range 50 {
			q.enqueue(1, queue.InQueue(fmt.Sprint(i)), queue.Delay(time.Hour))
		}
		q.start(succeed)
		clock.reads.Store(0)
		equal(t, "commits", q.commitsOf(func() { time.Sleep(time.Minute) }), 0)
		if reads := clock.reads.Load(); reads > 10 {
			t.Errorf("the clock was read %d times in an idle minute", reads)
		}
		job, err := q.Wait(t.Context(), 50)
		q.ok(err)
		equal(t, "the start", job.StartedAt, job.RunAt)
	}, func(c *backend.Config) { c.Clock = clock })
}
