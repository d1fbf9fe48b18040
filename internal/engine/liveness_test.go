package engine_test

import (
	"os"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/presence"
	"github.com/rewindq/rewindq/queue"
)

const (
	lease = 5 * time.Second
	lost  = "enqueued claimed failed:lost retried"
)

func shortLease(c *backend.Config) { c.Lease = lease }

func TestASilentWorkerLosesItsClaimAndItsReportChangesNothing(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(1)
		old := q.newClient("old")
		claim := old.claim()
		time.Sleep(lease - time.Millisecond)
		q.expectStory(1, "enqueued claimed")
		time.Sleep(time.Second)
		q.expectStory(1, lost)

		q.newClient("new").claim()
		equal(t, "ended", old.send(holding(claim)).Ended, []int64{claim})
		for _, outcome := range []queue.Kind{queue.EventSucceeded, queue.EventFailed, queue.EventReleased} {
			equal(t, "refused", old.send(report(claim, outcome)).Refused, []int64{claim})
		}
		q.expectStory(1, lost+" claimed")
	}, shortLease)
}

func TestHeartbeatsKeepAClaimAndWriteNothing(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(1)
		c := q.newClient("w")
		beat := holding(c.claim())
		equal(t, "commits", q.commitsOf(func() {
			for range 10 {
				time.Sleep(lease - time.Millisecond)
				c.send(beat)
			}
		}), 0)
	}, shortLease)
}

func TestALockThatCannotBeLookedAtProvesNothing(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(1)
		q.newClient("w").claim()
		lock := q.config.Path + ".worker-w"
		if err := os.Symlink(lock, lock); err != nil { // Opening it fails, as it does without a free descriptor.
			t.Skip(err)
		}
		time.Sleep(10 * lease)
		q.expectStory(1, "enqueued claimed")
		q.ok(os.Remove(lock))
		time.Sleep(lease / 2)
		q.expectStory(1, "enqueued claimed")
		time.Sleep(lease)
		q.expectStory(1, lost)
	}, shortLease)
}

func TestAWorkerWithALockLosesItsClaimOnlyAtItsDeath(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(1)
		c := q.newClient("w")
		lock := c.lock()
		c.claim()
		time.Sleep(10 * lease)
		q.expectStory(1, "enqueued claimed")
		workers, err := q.Workers(t.Context())
		q.ok(err)
		equal(t, "silent", workers[0].Silent, true)

		lock.Release()
		time.Sleep(time.Second)
		q.expectStory(1, lost)
		equal(t, "lock files", presence.List(q.config.Path), nil)
	}, shortLease)
}

func TestTheNextStartRecoversOnlyTheJobsOfDeadWorkers(t *testing.T) {
	for name, restart := range restarts {
		t.Run(name, func(t *testing.T) {
			withRig(t, func(_ *testing.T, q *rig) {
				q.enqueue(1)
				q.enqueue(1, queue.MaxAttempts(1))
				q.enqueue(2)
				dead, alive, remote := q.newClient("dead"), q.newClient("alive"), q.newClient("remote")
				lock := dead.lock()
				alive.lock()
				dead.send(backend.Exchange{Free: 2})
				claim := alive.claim()
				remote.claim()

				restart(q, func() {
					lock.Release()
					time.Sleep(10 * lease) // Nobody is listening, so no lease runs.
				})
				q.expectStory(1, lost)
				q.expectStory(2, "enqueued claimed failed:lost dead:exhausted")
				time.Sleep(lease - time.Millisecond)
				q.expectStory(4, "enqueued claimed")
				time.Sleep(time.Second)
				q.expectStory(4, lost)
				alive.send(report(claim, queue.EventSucceeded))
				q.expectStory(3, "enqueued claimed succeeded")
			}, shortLease)
		})
	}
}

func TestAJobLostTwiceHasItsProcessToItself(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(3)
		all := backend.Exchange{Free: 10}
		for _, id := range []string{"first", "second"} {
			equal(t, "claims", len(q.newClient(id).send(all).Claims), 3)
			time.Sleep(2 * lease)
		}
		q.enqueue(1)
		a, twin, elsewhere := q.newClient("a"), q.newClient("twin"), q.newClient("elsewhere")
		twin.info.Process = a.info.Process
		equal(t, "a suspect, and not the new job", len(a.send(all).Claims), 1)
		equal(t, "claims in the same process", len(twin.send(all).Claims), 0)
		equal(t, "claims in another", len(elsewhere.send(all).Claims), 1)
	}, shortLease)
}
