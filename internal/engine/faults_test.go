package engine_test

import (
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/store"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestAnyOneCommitMayFail(t *testing.T) {
	for name, fault := range map[string]commitFunc{"before it lands": refuse, "after it lands": loseReply} {
		for n, reached := int64(1), true; reached; n++ {
			t.Run(fmt.Sprint("commit ", n, " ", name), func(t *testing.T) {
				reached = false
				withRig(t, func(t *testing.T, q *rig) {
					q.wrapCommits(func(commit func() error) error {
						if q.commits.Load() != n {
							return commit()
						}
						reached = true
						return fault(commit)
					})
					runWorkload(t, q)
				}, checkpointEvery(5))
			})
		}
	}
}

// runWorkload ends the same way whichever commit fails, and no handler runs again for that reason.
func runWorkload(t *testing.T, q *rig) {
	var runs []string
	_, err := task.EnqueueMany(t.Context(), q.Queue, make([]int, 3))
	if err != nil {
		fails(t, err, queue.ErrOutcomeUnknown)
		if q.stats().Total() == 0 {
			q.enqueue(3)
		}
	}
	q.start(func(job *worker.Job[int]) error {
		runs = append(runs, fmt.Sprint(job.ID, ".", job.Attempt))
		time.Sleep(time.Minute) // Each run has commits of its own.
		switch {
		case job.ID == 2:
			job.Logger().Info("hello")
			time.Sleep(time.Minute)
			return worker.Permanent(errInjected)
		case job.ID == 3 && job.Attempt == 1:
			return errors.New("again")
		}
		return job.SetResult(job.ID)
	}, worker.Concurrency(1))
	_, err = q.Wait(t.Context(), 3)
	q.ok(err)
	equal(t, "runs", runs, []string{"1.1", "2.1", "3.1", "3.2"})
	equal(t, "jobs", q.stats().Total(), 3)
	q.expectStory(1, "enqueued claimed succeeded:1")
	q.expectStory(2, "enqueued claimed noted:hello failed:error dead:permanent")
	q.expectStory(3, "enqueued claimed failed:error retried claimed succeeded:3")
}

func TestWhileCommitsFailReadsWorkAndResultsAreKept(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		var runs atomic.Int32
		q.enqueue(1)
		q.start(func(job *worker.Job[int]) error {
			runs.Add(1)
			time.Sleep(time.Second)
			return job.SetResult(42)
		})
		heal := q.wrapCommits(refuse)
		fails(t, q.Cancel(t.Context(), 1), queue.ErrOutcomeUnknown)
		if tries := q.commitsOf(func() { time.Sleep(time.Minute) }); tries < 2 || tries > 100 {
			t.Errorf("%d commits were tried in a minute", tries)
		}
		q.expectStory(1, "enqueued claimed")

		heal()
		_, err := q.Wait(t.Context(), 1)
		q.ok(err)
		q.expectStory(1, "enqueued claimed succeeded:42")
		equal(t, "runs", runs.Load(), 1)
	})
}

func TestALossIsRecordedOnceCommitsWorkAgain(t *testing.T) {
	withRig(t, func(_ *testing.T, q *rig) {
		q.enqueue(1)
		c := q.newClient("w")
		lock := c.lock()
		c.claim()
		heal := q.wrapCommits(refuse)
		lock.Release()
		time.Sleep(5 * time.Second)
		heal()
		time.Sleep(2 * time.Second)
		q.expectStory(1, lost)
	})
}

func TestAFailedCommitDoesNotBringASettledClaimBack(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(1)
		c := q.newClient("w")
		last := report(c.claim(), queue.EventFailed)
		q.ok(q.Cancel(t.Context(), 1))
		last.Leaving = true
		c.send(last)

		heal := q.wrapCommits(loseReply)
		fails(t, q.Retry(t.Context(), 1), queue.ErrOutcomeUnknown)
		heal()
		q.newClient("next").claim()
		q.expectStory(1, "enqueued claimed cancelled noted:error retried:manual claimed")
	})
}

func TestReadsGoOnWhenACompactCannotEmptyTheTail(t *testing.T) {
	var full atomic.Bool
	withRig(t, func(t *testing.T, q *rig) {
		for range 20 {
			q.enqueue(1)
		}
		full.Store(true)
		defer full.Store(false)
		err := q.Compact(t.Context())
		fails(t, err, errInjected)
		equal(t, "the queue went down", errors.Is(err, queue.ErrUnavailable), false)
		equal(t, "jobs", q.stats().Total(), 20)
	}, func(c *backend.Config) {
		c.Intercept = func(step store.Step, do func() error) error {
			if step == store.EndTail && full.Load() {
				return errInjected
			}
			return do()
		}
	})
}

func TestVerifyWorksWhileFailedCommitsReopenTheFile(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(1)
		defer q.wrapCommits(refuse)()
		for range 50 {
			time.Sleep(time.Minute) // The writer's pause is over.
			cancelled := make(chan error)
			go func() { cancelled <- q.Cancel(t.Context(), 1) }()
			for done := false; !done; {
				q.ok(q.Verify(t.Context()))
				select {
				case err := <-cancelled:
					fails(t, err, queue.ErrOutcomeUnknown)
					done = true
				default:
				}
			}
		}
	})
}

func TestATasksFirstWorkerKeepsToTheSpreadOfABulkRetry(t *testing.T) {
	withRig(t, func(t *testing.T, q *rig) {
		q.enqueue(2)
		q.ok(worker.New(q.Queue).Drain(t.Context()))
		_, err := q.RetryAll(t.Context(), queue.Filter{State: queue.Retrying}, queue.Spread(time.Hour))
		q.ok(err)
		q.start(func(*worker.Job[int]) error { return nil })
		q.expectStory(2, "enqueued claimed failed:unknown_task retried retried:manual")
	})
}
