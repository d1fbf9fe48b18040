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

	"github.com/rewindq/rewindq/queue"
)

const shortLease = 200 * time.Millisecond

func TestAFrozenWorkerKeepsItsJobAndShowsAsSilent(t *testing.T) {
	s := newSite(t)
	s.start(part{Role: holder, Lease: shortLease})
	frozen := s.start(part{Role: runner})
	id := s.enqueue(gated, 1, ticket{})
	frozen.await(started, 1)
	s.start(part{Role: runner})
	s.awaitWorkers(2)

	frozen.freeze()
	status := func() queue.WorkerStatus {
		workers := s.workers()
		return workers[slices.IndexFunc(workers, func(w queue.WorkerStatus) bool { return w.Name == frozen.name })]
	}
	eventually(t, "the worker shows as silent", func() bool { return status().Silent })
	s.expectStory(id, "enqueued claimed")
	expectMention(t, s.run("workers"), frozen.name, "silent for", "gated", "job 1")
	explanation := look(s, func(q *queue.Queue) (queue.Explanation, error) { return q.Explain(t.Context(), id) })
	expectMention(t, fmt.Sprint(explanation), "worker_silent")

	frozen.thaw()
	eventually(t, "the worker is heard again", func() bool { return !status().Silent })
	frozen.openGate()
	s.awaitState(id, queue.Succeeded)
	s.expectStory(id, ranOnce)
}

func TestTheReportOfAnAttemptThatWasGivenUpChangesNothing(t *testing.T) {
	s := newSite(t)
	s.start(part{Role: holder, Lease: shortLease})
	old := s.start(part{Role: runner})
	id := s.enqueue(unguarded, 1, ticket{})
	old.await(started, 1)

	// Only a worker without its lock file can be given up while it lives.
	old.freeze()
	check(t, os.Remove(noError(filepath.Glob(s.path + ".worker-*"))(t)[0]))
	replacement := s.start(part{Role: runner})
	expectEqual(t, "the replacement's attempt", replacement.await(started, 1).Attempt, 2)
	expectMention(t, s.job(id).LastError, "lease")

	before := s.stats().Seq
	old.thaw()
	old.openGate()
	old.finish()
	expectEqual(t, "the last event", s.stats().Seq, before)

	replacement.openGate()
	s.awaitState(id, queue.Succeeded)
	s.expectStory(id, lostOnce)
	expectEqual(t, "the result", decode[string](t, string(s.job(id).Result)), replacement.name)
}

func TestCallsToAFrozenOwnerFailAndWorkersGoOnAfterwards(t *testing.T) {
	s := newSite(t)
	owner := s.start(part{Role: holder, Lease: shortLease})
	patient := s.start(part{Role: runner})
	patient.mayWarn = true
	id := s.enqueue(gated, 1, ticket{})
	patient.await(started, 1)
	guest, list := s.open(), s.command("list")
	pid := fmt.Sprint("pid ", owner.pid())

	owner.freeze()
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
		expectMention(t, err.Error(), pid)
		if failedAfter[i] < 10*time.Second || failedAfter[i] > failedAfter[0]+5*time.Second {
			t.Errorf("the writes failed after %v, not together after 10s", failedAfter)
		}
	}
	expectEqual(t, "the exit status of list", lister.awaitExit(), 1)
	expectMention(t, lister.complaints(), pid)
	expectMention(t, patient.await(warned, 1).Text, "keeps trying", pid)

	owner.thaw()
	thawedAt := time.Now()
	s.awaitState(id, queue.Succeeded)
	expectPrompt(t, "the waiting result was stored", time.Since(thawedAt))
	s.expectStory(id, ranOnce)
	s.awaitState(noError(timed.Enqueue(t.Context(), guest, ticket{}))(t).ID, queue.Succeeded)
}

func TestKillingAFrozenOwnerFreesThoseWhoWaitForIt(t *testing.T) {
	s := newSite(t)
	owner := s.start(part{Role: holder})
	owner.freeze()
	waiting := s.start(part{Role: producer})
	owner.kill()
	waiting.await(acknowledged, 10)
	waiting.finish()
	expectEqual(t, "jobs", s.stats().Total(), int64(len(waiting.said(acknowledged))))
}
