//go:build linux

package process_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
)

func TestProcessesThatStartTogetherMakeOneQueue(t *testing.T) {
	tr := newTroupe(t, producer, producer, producer, producer, producer, producer)
	for _, a := range tr.living {
		a.await(acknowledged, 1)
	}
	tr.finish(producer)
	expectEqual(t, "jobs", tr.stats().Total(), int64(len(tr.remarks(acknowledged))))
	tr.verify()
	tr.expectFiles("q.db", "q.db.lock")
}

func TestAGuestTakesOver(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*actor){"exit": (*actor).finish, "kill": (*actor).kill} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			owner := s.start(part{Role: holder})
			guest := s.open()
			noError(timed.Enqueue(t.Context(), guest, ticket{}))(t)

			end(owner)
			endedAt := time.Now()
			job := noError(timed.Enqueue(t.Context(), guest, ticket{}))(t)
			expectPrompt(t, "the next job was stored", time.Since(endedAt))
			expectEqual(t, "its id", job.ID, 2)
			expectEqual(t, "the owner", s.owner(), syscall.Getpid())
		})
	}
}

func TestAWriteWhoseReplyDiedWithTheOwnerHappensOnce(t *testing.T) {
	s := newSite(t)
	owner := s.start(part{Role: holder, DieAtCommit: 1})
	job := noError(timed.Enqueue(t.Context(), s.open(), ticket{}))(t)
	expectEqual(t, "the owner's exit status", owner.awaitExit(), -1)
	expectEqual(t, "the job's id", job.ID, 1)
	expectEqual(t, "jobs", s.stats().Total(), 1)
}

func TestALongJobOutlastsLeasesAndOwners(t *testing.T) {
	s := newSite(t)
	first := s.start(part{Role: holder, Lease: shortLease})
	healthy := s.start(part{Role: runner, Lease: shortLease})
	id := s.enqueue(gated, 1, ticket{})
	healthy.await(started, 1)
	rival := s.start(part{Role: runner, Lease: shortLease})
	s.awaitWorkers(2)
	time.Sleep(4 * shortLease)

	healthy.freeze() // only so that the rival wins the file
	first.kill()
	eventually(t, "the rival is the owner", func() bool { return s.owner() == rival.pid() })
	healthy.thaw()
	time.Sleep(4 * shortLease)

	s.start(part{Role: runner, Lease: shortLease})
	rival.finish()
	time.Sleep(4 * shortLease)

	healthy.openGate()
	s.awaitState(id, queue.Succeeded)
	s.expectStory(id, ranOnce)
	expectEqual(t, "starts", len(healthy.said(started)), 1)
}

func TestCtrlZHandsTheQueueOver(t *testing.T) {
	s := newSite(t)
	suspended := s.spawn(s.command("work", "--exec", "slow=until [ -e gate ]; do sleep 0.05; done"))
	s.awaitWorkers(1)
	s.run("enqueue", "slow")
	s.awaitState(1, queue.Running)
	for range 2 {
		expectEqual(t, "the owner", s.owner(), suspended.pid())
		stoppedAt := time.Now()
		suspended.signal(syscall.SIGTSTP)
		suspended.awaitFrozen()
		s.run("enqueue", "slow")
		expectPrompt(t, "another command had stored a job", time.Since(stoppedAt))
		s.expectStory(1, "enqueued claimed")
		suspended.thaw()
		eventually(t, "every job is running", func() bool { return s.stats().Queued == 0 })
	}
	s.touch("gate")
	for id := range int64(3) {
		s.awaitState(id+1, queue.Succeeded)
	}
	s.expectStory(1, ranOnce)
	suspended.stop()
}
