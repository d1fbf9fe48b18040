package sqlexport_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/sqlexport"
)

// prune leaves the dead jobs, so the log has gaps all along.
func prune(q *queue.Queue) {
	expect.Must(q.Prune(context.Background(), queue.PruneOptions{OlderThan: time.Nanosecond}))
}

func TestExportOfAPrunedQueue(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	runChores(q, 30)
	prune(q)
	addChores(q, 1)
	if summary := export(t, q, path); summary.Jobs != 4 || summary.Seq != head(q) || summary.Events >= summary.Seq {
		t.Errorf("got %+v, want 4 jobs and fewer events than %d", summary, head(q))
	}
	wantAnswer(t, path, `SELECT id FROM jobs ORDER BY id`, "10", "20", "30", "31")
	wantAnswer(t, path, `SELECT count(*) FROM events WHERE kind = 'pruned' AND job_id IS NULL`, "1")
	wantFaithful(t, q, path)
}

func TestAPruneAtEachMomentOfAnExport(t *testing.T) {
	t.Parallel()
	for moment, reached := int64(1), true; reached; moment++ {
		q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
		runChores(q, 1300) // More than a page of events, and of jobs.
		var calls atomic.Int64
		export(t, intercept(q, func(backend.Call) error {
			if calls.Add(1) == moment {
				prune(q)
			}
			return nil
		}), path)
		reached = calls.Load() >= moment
		wantFaithful(t, q, path)
	}
}

func TestAMirrorDeletesPrunedJobs(t *testing.T) {
	t.Parallel()
	q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
	follow(t, q, path)
	runChores(q, 20)
	awaitCurrent(t, q, path)
	prune(q)
	awaitCurrent(t, q, path)
	wantAnswer(t, path, `SELECT id FROM jobs UNION SELECT job_id FROM attempts UNION SELECT job_id FROM events WHERE job_id`, "10", "20")
	wantFaithful(t, q, path)
}

func TestFollowResumesAfterItsLastEventsWerePruned(t *testing.T) {
	t.Parallel()
	for name, jobs := range map[string]int{"all of them": 3, "some": 15} {
		t.Run(name, func(t *testing.T) {
			q, path := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t)
			addChores(q, jobs)
			export(t, q, path)
			runChores(q, 10)
			prune(q)
			follow(t, q, path)
			awaitCurrent(t, q, path)
			wantFaithful(t, q, path)
		})
	}
}

func TestPruningDoesNotHideADivergence(t *testing.T) {
	t.Parallel()
	q, restored := twins(t)
	path := testqueue.Path(t)
	addChores(q, 2)
	export(t, q, path)
	// Here the same two numbers go to events of one job, which is then pruned.
	expect.OK(t, restored.Cancel(t.Context(), expect.Must(chore.Enqueue(t.Context(), restored, "")).ID))
	prune(restored)
	defer untouched(t, path)()
	expect.Fails(t, refusal(t, restored, path), sqlexport.ErrDiverged)
}

func TestFilesStayCoherentWhileJobsArePruned(t *testing.T) {
	t.Parallel()
	q, mirror, exported := testqueue.Open(t, testqueue.Path(t)), testqueue.Path(t), testqueue.Path(t)
	follow(t, q, mirror)
	awaitCurrent(t, q, mirror)
	stopWork := repeat(t, func() { runChores(q, 20) })
	stopPruning := repeat(t, func() { prune(q) })
	for range 10 {
		time.Sleep(50 * time.Millisecond)
		export(t, q, exported)
		for _, path := range []string{mirror, exported} {
			tx, end := snapshot(path)
			wantCoherent(t, tx)
			end()
		}
	}
	stopWork()
	stopPruning()
	awaitCurrent(t, q, mirror)
	wantFaithful(t, q, mirror)
}
