//go:build linux

package process_test

import (
	"syscall"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func TestProcessesThatStartTogetherMakeOneQueue(t *testing.T) {
	tr := newTroupe(t, producer, producer, producer, producer, producer, producer)
	for _, a := range tr.living {
		a.Await(acknowledged, 1)
	}
	tr.finish(producer)
	expect.Equal(t, "jobs", tr.stats().Total(), int64(len(tr.remarks(acknowledged))))
	tr.verify()
	tr.expectFiles("q.db", "q.db.lock")
}

func TestAGuestTakesOver(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*actor){"exit": (*actor).Finish, "kill": (*actor).Kill} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			owner := s.start(part{Role: holder})
			guest := s.open()
			expect.Must(timed.Enqueue(t.Context(), guest, ticket{}))

			end(owner)
			endedAt := time.Now()
			job := expect.Must(timed.Enqueue(t.Context(), guest, ticket{}))
			expectPrompt(t, "the next job was stored", time.Since(endedAt))
			expect.Equal(t, "its id", job.ID, 2)
			expect.Equal(t, "the owner", s.owner(), syscall.Getpid())
		})
	}
}

func TestAWriteWhoseReplyDiedWithTheOwnerHappensOnce(t *testing.T) {
	s := newSite(t)
	owner := s.start(part{Role: holder, DieAtCommit: 1})
	job := expect.Must(timed.Enqueue(t.Context(), s.open(), ticket{}))
	expect.Equal(t, "the owner's exit status", owner.AwaitExit(), -1)
	expect.Equal(t, "the job's id", job.ID, 1)
	expect.Equal(t, "jobs", s.stats().Total(), 1)
}

func TestALongJobOutlastsLeasesAndOwners(t *testing.T) {
	s := newSite(t)
	first := s.start(part{Role: holder, Lease: shortLease})
	healthy := s.start(part{Role: runner, Lease: shortLease})
	id := s.enqueue(gated, 1, ticket{})
	healthy.Await(started, 1)
	rival := s.start(part{Role: runner, Lease: shortLease})
	s.awaitWorkers(2)
	time.Sleep(4 * shortLease)

	healthy.Freeze() // only so that the rival wins the file
	first.Kill()
	expect.Eventually(t, "the rival is the owner", func() bool { return s.owner() == rival.Pid() })
	healthy.Thaw()
	time.Sleep(4 * shortLease)

	s.start(part{Role: runner, Lease: shortLease})
	rival.Finish()
	time.Sleep(4 * shortLease)

	healthy.openGate()
	s.awaitState(id, queue.Succeeded)
	s.expectStory(id, ranOnce)
	expect.Equal(t, "starts", len(healthy.Said(started)), 1)
}

func TestCtrlZHandsTheQueueOver(t *testing.T) {
	s := newSite(t)
	suspended := s.spawn(s.command("work", "--exec", "slow=until [ -e gate ]; do sleep 0.05; done"))
	s.awaitWorkers(1)
	s.run("enqueue", "slow")
	s.awaitState(1, queue.Running)
	for range 2 {
		expect.Equal(t, "the owner", s.owner(), suspended.Pid())
		stoppedAt := time.Now()
		suspended.Signal(syscall.SIGTSTP)
		suspended.AwaitFrozen()
		s.run("enqueue", "slow")
		expectPrompt(t, "another command had stored a job", time.Since(stoppedAt))
		s.expectStory(1, "enqueued claimed")
		suspended.Thaw()
		expect.Eventually(t, "every job is running", func() bool { return s.stats().Queued == 0 })
	}
	s.touch("gate")
	for id := range int64(3) {
		s.awaitState(id+1, queue.Succeeded)
	}
	s.expectStory(1, ranOnce)
	suspended.Stop()
}
