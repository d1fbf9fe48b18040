package conformance_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestADiamondRunsInOrderAndPassesOnResults(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.enqueueAll(request(), request(queue.AfterEntries(0)), request(queue.AfterEntries(0)),
			request(queue.AfterEntries(2, 1, 2), queue.Priority(9)))
		q.restart()
		q.expectFinding(4, "waiting", "2 of its 2")
		q.expectFinding(2, "parent_pending", "job 1")
		before := q.At(queue.AtSeq(q.stats().Seq))
		q.start(q.workerFor("task", func(ctx context.Context, job *rawJob) error {
			results, err := worker.ParentResults[json.RawMessage](ctx, job)
			if err != nil {
				return err
			}
			return job.SetResult([]any{job.ID, results})
		}))
		equal(t, "the result", string(q.wait(4).Result), `[4,[[2,[[1,[]]]],[3,[[1,[]]]]]]`)
		q.expectStory(4, "enqueued unblocked claimed succeeded")
		equal(t, "waiting before", ids(collect(t, before.List(q.ctx, queue.Filter{State: queue.Waiting}))), []int64{2, 3, 4})
		equal(t, "a child of finished parents", q.enqueue("task", nil, queue.After(1), queue.After(4)).State, queue.Queued)
	})
}

func TestRetryingADeadParentHealsThePipeline(t *testing.T) {
	eachRestart(t, func(_ *testing.T, q *rig) {
		q.enqueueAll(request(), request(), request(queue.AfterEntries(0, 1)))
		q.runDue(2)
		q.restart()
		q.enqueue("task", nil, queue.After(2), queue.Delay(time.Hour))
		q.expectIn(queue.Waiting, 3, 4)
		q.expectFinding(3, "parent_dead", "job 2")
		q.ok(q.Retry(q.ctx, 2))
		q.expectRuns(2, 3)
		q.advance(time.Hour)
		q.expectRuns(4)
	})
}

func TestACancelCascadesAndARetriedChildWaitsAgain(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.enqueueAll(request(), request(), request(queue.AfterEntries(0)), request(queue.AfterEntries(0, 1, 2)), request(queue.AfterEntries(3)))
		q.restart()
		q.ok(q.Cancel(q.ctx, 1))
		q.expectIn(queue.Cancelled, 1, 3, 4, 5)
		q.expectFinding(5, "parent_cancelled", "job 4")
		fails(t, errorOf(q.Enqueue(q.ctx, "task", nil, queue.After(1))), queue.ErrInvalid, "job 1 is cancelled")

		q.restart()
		q.ok(q.Retry(q.ctx, 3))
		q.expectRuns(2)
		q.ok(errorOf(q.RetryAll(q.ctx, queue.Filter{State: queue.Cancelled})))
		q.restart()
		q.expectRuns(1, 3, 4, 5)
		q.expectStory(4, "enqueued cancelled:parent retried:manual unblocked claimed succeeded")
	})
}

func TestAParentIsKeptWhileItsChildNeedsIt(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.enqueueAll(request(), request(queue.AfterEntries(0), queue.Delay(2*time.Hour)))
		q.expectRuns(1)
		q.stayDown(time.Hour)
		q.prune(0)
		q.advance(time.Hour)
		q.expectRuns(2)
		equal(t, "jobs pruned", q.pruned(queue.PruneOptions{OlderThan: time.Hour}), 1)
		err := q.workerFor("task", func(ctx context.Context, job *rawJob) error {
			return firstError(job.Parents(ctx))
		}).Rerun(q.ctx, 2)
		fails(t, err, queue.ErrNotFound, "job 1", "pruned")
	})
}

func TestAParentsResultOfTheWrongTypeIsNamed(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.enqueueAll(withPayload("text"), request(queue.AfterEntries(0)))
		q.runOnce(q.workerFor("task", echo))
		q.runOnce(q.workerFor("task", func(ctx context.Context, job *rawJob) error {
			return errorOf(worker.ParentResults[int](ctx, job))
		}))
		contains(t, q.get(2).LastError, "parent job 1", "int")
	})
}

// Looking at every parent each time that one succeeds would take five billion steps, far past hangAfter.
func TestTheMostParentsTakeLinearTime(t *testing.T) {
	t.Parallel()
	q := newRig(t, modes[0], nil)
	q.enqueueN("task", queue.MaxParents)
	child := q.enqueue("sum", nil, queue.After(upTo(queue.MaxParents)...))
	w := q.workerFor("task", echo, worker.Concurrency(1000))
	handle(w, "sum", func(ctx context.Context, job *rawJob) error {
		results, err := worker.ParentResults[int64](ctx, job)
		equal(t, "the parents' results", results, upTo(queue.MaxParents))
		return err
	})
	q.drain(w)
	q.expectStory(child.ID, "enqueued unblocked claimed succeeded")
}
