//go:build linux

package process_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

const (
	finishedJobs = 6000 // enough for several commits of a prune, and of a copy
	waitingJobs  = 50
)

// withHistory leaves the queue closed, and returns its jobs.
func (s *site) withHistory() []queue.Job {
	s.t.Helper()
	w := s.start(part{Role: runner, Concurrency: 1000})
	s.enqueue(timed, finishedJobs, ticket{})
	expect.Eventually(s.t, "the jobs have run", func() bool { return s.stats().Succeeded == finishedJobs })
	w.Finish()
	s.enqueue(timed, waitingJobs, ticket{})
	return s.jobs()
}

// killWhileWriting kills an actor at a moment when a file that matches pattern is partly written.
func (a *actor) killWhileWriting(pattern string) {
	a.T.Helper()
	isWriting := func() bool {
		return slices.ContainsFunc(expect.Must(filepath.Glob(pattern)), func(path string) bool {
			info, err := os.Stat(path)
			return err == nil && info.Size() > 256<<10
		})
	}
	expect.Eventually(a.T, a.Name+" is caught writing "+pattern, func() bool {
		a.Freeze()
		caught := isWriting()
		if !caught {
			a.Thaw()
		}
		return caught
	})
	a.Kill()
}

func (s *site) expectJobs(want []queue.Job) {
	s.t.Helper()
	expect.Equal(s.t, "the jobs in "+s.path, s.jobs(), want)
	s.verify()
}

// Rebuilding is compacting under another name, but need not stay so.
func TestKillingARewriteHalfwayLosesNothing(t *testing.T) {
	s := newSite(t)
	jobs := s.withHistory()
	for _, c := range []chore{compact, rebuild} {
		s.start(part{Role: keeper, Chores: []chore{c}}).killWhileWriting(s.path + ".rewrite")
		s.expectJobs(jobs)
		s.start(part{Role: holder}).Finish()
		s.expectFiles("q.db", "q.db.lock")
	}
	expect.OK(t, s.open().Compact(t.Context()))
	s.expectJobs(jobs)
}

func TestKillingABackupHalfwayKeepsTheEarlierOne(t *testing.T) {
	s := newSite(t)
	jobs := s.withHistory()
	k := s.start(part{Role: keeper, Chores: []chore{backup}})
	k.Await(choreDone, 1)
	k.killWhileWriting(filepath.Join(s.scratch, ".rewindq-draft-*"))
	s.expectJobs(jobs)
	s.path = backupPath(s.scratch)
	s.expectJobs(jobs)
}

func TestKillingAPruneHalfwayLeavesEachJobWholeOrGone(t *testing.T) {
	s := newSite(t)
	jobs := s.withHistory()
	expect.Equal(t, "the exit status", s.launch(part{Role: keeper, Chores: []chore{prune}, DieAtCommit: 1}).AwaitExit(), -1)
	left := s.stats().Succeeded
	if left == 0 || left == finishedJobs {
		t.Fatalf("%d of %d old jobs are left, so the prune was not halfway", left, finishedJobs)
	}
	s.expectJobs(jobs[finishedJobs-left:])

	expect.Equal(t, "jobs that the next prune deleted", expect.Must(s.open().Prune(t.Context(), queue.PruneOptions{})), left)
	s.expectJobs(jobs[finishedJobs:])
	expect.Equal(t, "the next id", s.enqueue(timed, 1, ticket{}), finishedJobs+waitingJobs+1)
}
