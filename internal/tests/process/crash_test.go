//go:build linux

package process_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/child"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

// asOwnerAndGuest runs test twice: the first process that it starts is the owner once, and once a guest.
func asOwnerAndGuest(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	t.Run("owner", func(t *testing.T) { test(t, newSite(t)) })
	t.Run("guest", func(t *testing.T) {
		s := newSite(t)
		s.start(part{Role: holder})
		test(t, s)
	})
}

func TestAKilledWorkersJobsAllStartElsewhere(t *testing.T) {
	asOwnerAndGuest(t, func(t *testing.T, s *site) {
		const running = 12_000
		victim := s.start(part{Role: runner, Concurrency: running})
		first := s.enqueue(gated, running, ticket{})
		victim.Await(started, running)
		rescuer := s.start(part{Role: runner, Concurrency: running + 1})
		s.awaitWorkers(2)

		killedAt := child.Now()
		victim.Kill()
		newcomer := s.enqueue(timed, 1, ticket{})
		expectPrompt(t, "12,000 jobs were running again", rescuer.Await(started, running).At-killedAt)
		s.awaitState(newcomer, queue.Succeeded)
		expect.Equal(t, "jobs running beside the new one", s.stats().Running, running)

		rescuer.openGate()
		rescuer.Finish()
		stats := s.stats()
		expect.Equal(t, "jobs succeeded", stats.Succeeded, running+1)
		expect.Equal(t, "retries", stats.Retries, running)
		s.expectStory(first, lostOnce)
		s.verify()
	})
}

func TestAJobThatEndsItsProcessSparesItsNeighbours(t *testing.T) {
	asOwnerAndGuest(t, func(t *testing.T, s *site) {
		const good = 8
		s.enqueue(timed, good/2, ticket{Takes: 100 * time.Millisecond})
		killer := s.enqueue(poison, 1, ticket{})
		s.enqueue(timed, good/2, ticket{Takes: 100 * time.Millisecond})
		for range queue.DefaultMaxAttempts {
			expect.Equal(t, "the worker's exit status", s.launch(part{Role: runner}).AwaitExit(), 1)
		}
		s.start(part{Role: runner})
		expect.Eventually(t, "every job has finished", func() bool {
			stats := s.stats()
			return stats.Succeeded+stats.Dead == good+1
		})
		expect.Equal(t, "jobs succeeded", s.stats().Succeeded, good)
		s.expectStory(killer, "enqueued claimed failed:lost retried claimed failed:lost retried claimed failed:lost dead:exhausted")
		s.verify()
	})
}

func TestOnlyTheJobsThatKillTheirWorkersDie(t *testing.T) {
	s := newSite(t)
	var killers []int64
	for _, healthy := range []int{9, 9, 0, 12} {
		if healthy > 0 {
			s.enqueue(timed, healthy, ticket{Takes: 50 * time.Millisecond})
		}
		killers = append(killers, s.enqueue(poison, 1, ticket{}))
	}
	for s.stats().Dead < int64(len(killers)) {
		worker := s.launch(part{Role: runner, Drains: true})
		worker.AwaitExit()
	}
	s.launch(part{Role: runner, Drains: true}).AwaitExit()
	for _, job := range s.jobs() {
		expect.Equal(t, fmt.Sprint("whether job ", job.ID, " is dead"), job.State != queue.Succeeded, slices.Contains(killers, job.ID))
	}
	s.verify()
}

func TestAKilledShellWorkersJobNeverRunsBesideItsOrphan(t *testing.T) {
	// Every process of the pipeline inherits the lock, and any survivor would make the job dead.
	const script = `slow=exec 9>job.lock; flock -n 9 || exit 65
		if [ "$REWINDQ_ATTEMPT" = 1 ]; then (trap '' TERM HUP; touch begun; sleep 1000) | cat; fi`
	asOwnerAndGuest(t, func(t *testing.T, s *site) {
		victim := s.spawn(s.command("work", "--exec", script))
		s.awaitWorkers(1)
		s.run("enqueue", "slow")
		expect.Eventually(t, "the command has begun", func() bool {
			_, err := os.Stat(filepath.Join(s.scratch, "begun"))
			return err == nil
		})
		rescuer := s.spawn(s.command("work", "--exec", script, "--name", "rescuer"))
		s.awaitWorkers(2)

		killedAt := time.Now()
		victim.Kill()
		expect.Eventually(t, "the job has finished", func() bool { return s.job(1).State.Finished() })
		expectPrompt(t, "the job was claimed again", s.job(1).StartedAt.Sub(killedAt))
		s.expectStory(1, lostOnce)
		expect.Contains(t, s.run("replay", "1"), "lost", "rescuer")
		rescuer.Stop()
	})
}

func TestJobsOfAWorkerThatDiedAloneAreLostAtTheNextOpen(t *testing.T) {
	s := newSite(t)
	victim := s.start(part{Role: runner})
	id := s.enqueue(gated, 1, ticket{})
	victim.Await(started, 1)
	victim.Kill()
	expect.Equal(t, "the state while nobody has the queue", s.job(id).State, queue.Running)

	next := s.start(part{Role: holder})
	s.expectStory(id, "enqueued claimed failed:lost retried")
	next.Finish()
	s.expectFiles("q.db", "q.db.lock")
}
