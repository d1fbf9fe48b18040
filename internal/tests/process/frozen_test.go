//go:build linux

package process_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

const shortLease = 200 * time.Millisecond

func TestAFrozenWorkerKeepsItsJobAndShowsAsSilent(t *testing.T) {
	s := newSite(t)
	s.start(part{Role: holder, Lease: shortLease})
	frozen := s.start(part{Role: runner})
	id := s.enqueue(gated, 1, ticket{})
	frozen.Await(started, 1)
	s.start(part{Role: runner})
	s.awaitWorkers(2)

	frozen.Freeze()
	status := func() queue.WorkerStatus {
		workers := s.workers()
		return workers[slices.IndexFunc(workers, func(w queue.WorkerStatus) bool { return w.Name == frozen.Name })]
	}
	expect.Eventually(t, "the worker shows as silent", func() bool { return status().Silent })
	s.expectStory(id, "enqueued claimed")
	expect.Contains(t, s.run("workers"), frozen.Name, "silent for", "gated", "job 1")
	explanation := look(s, func(q *queue.Queue) (queue.Explanation, error) { return q.Explain(t.Context(), id) })
	expect.Contains(t, fmt.Sprint(explanation), "worker_silent")

	frozen.Thaw()
	expect.Eventually(t, "the worker is heard again", func() bool { return !status().Silent })
	frozen.openGate()
	s.awaitState(id, queue.Succeeded)
	s.expectStory(id, ranOnce)
}

func TestTheReportOfAnAttemptThatWasGivenUpChangesNothing(t *testing.T) {
	s := newSite(t)
	s.start(part{Role: holder, Lease: shortLease})
	old := s.start(part{Role: runner})
	id := s.enqueue(unguarded, 1, ticket{})
	old.Await(started, 1)

	// Only a worker without its lock file can be given up while it lives.
	old.Freeze()
	expect.OK(t, os.Remove(expect.Must(filepath.Glob(s.path + ".worker-*"))[0]))
	replacement := s.start(part{Role: runner})
	expect.Equal(t, "the replacement's attempt", replacement.Await(started, 1).Attempt, 2)
	expect.Contains(t, s.job(id).LastError, "lease")

	before := s.stats().Seq
	old.Thaw()
	old.openGate()
	old.Finish()
	expect.Equal(t, "the last event", s.stats().Seq, before)

	replacement.openGate()
	s.awaitState(id, queue.Succeeded)
	s.expectStory(id, lostOnce)
	expect.Equal(t, "the result", expect.JSON[string](t, string(s.job(id).Result)), replacement.Name)
}

func TestCallsToAFrozenOwnerFailAndWorkersGoOnAfterwards(t *testing.T) {
	s := newSite(t)
	owner := s.start(part{Role: holder, Lease: shortLease})
	patient := s.start(part{Role: runner})
	patient.mayWarn = true
	id := s.enqueue(gated, 1, ticket{})
	patient.Await(started, 1)
	guest, list := s.open(), s.command("list")
	pid := fmt.Sprint("pid ", owner.Pid())

	owner.Freeze()
	frozenAt := time.Now()
	patient.openGate()
	lister := s.spawn(list)
	var calls sync.WaitGroup
	var failures [2]error
	var failedAfter [2]time.Duration
	for i := range failures { // The second write has to wait behind the first.
		calls.Go(func() {
			time.Sleep(time.Duration(i) * time.Second)
			_, failures[i] = timed.Enqueue(t.Context(), guest, ticket{})
			failedAfter[i] = time.Since(frozenAt)
		})
	}
	calls.Wait()
	t.Logf("the writes failed after %v", failedAfter)
	for i, err := range failures {
		if !errors.Is(err, queue.ErrUnavailable) || !errors.Is(err, queue.ErrOutcomeUnknown) {
			t.Fatalf("a write returned %v", err)
		}
		expect.Contains(t, err.Error(), pid)
		if failedAfter[i] < 10*time.Second || failedAfter[i] > failedAfter[0]+5*time.Second {
			t.Errorf("the writes failed after %v, not together after 10s", failedAfter)
		}
	}
	expect.Equal(t, "the exit status of list", lister.AwaitExit(), 1)
	expect.Contains(t, lister.Stderr(), pid)
	expect.Contains(t, patient.Await(warned, 1).Text, "keeps trying", pid)

	owner.Thaw()
	thawedAt := time.Now()
	s.awaitState(id, queue.Succeeded)
	expectPrompt(t, "the waiting result was stored", time.Since(thawedAt))
	s.expectStory(id, ranOnce)
	s.awaitState(expect.Must(timed.Enqueue(t.Context(), guest, ticket{})).ID, queue.Succeeded)
}

func TestKillingAFrozenOwnerFreesThoseWhoWaitForIt(t *testing.T) {
	s := newSite(t)
	owner := s.start(part{Role: holder})
	owner.Freeze()
	waiting := s.start(part{Role: producer})
	owner.Kill()
	waiting.Await(acknowledged, 10)
	waiting.Finish()
	expect.Equal(t, "jobs", s.stats().Total(), int64(len(waiting.Said(acknowledged))))
}
