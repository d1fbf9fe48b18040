package conformance_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func TestADiamondRunsInOrderAndPassesOnResults(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.MustEnqueueMany(request(), request(queue.AfterEntries(0)), request(queue.AfterEntries(0)),
			request(queue.AfterEntries(2, 1, 2), queue.Priority(9)))
		q.Restart()
		q.expectFinding(4, "waiting", "2 of its 2")
		q.expectFinding(2, "parent_pending", "job 1")
		before := q.At(queue.AtSeq(q.MustStats().Seq))
		q.Start(q.WorkerFor("task", func(ctx context.Context, job *rawJob) error {
			results, err := worker.ParentResults[json.RawMessage](ctx, job)
			if err != nil {
				return err
			}
			return job.SetResult([]any{job.ID, results})
		}))
		expect.Equal(t, "the result", string(q.MustWait(4).Result), `[4,[[2,[[1,[]]]],[3,[[1,[]]]]]]`)
		q.ExpectStory(4, "enqueued unblocked claimed succeeded")
		expect.Equal(t, "waiting before", ids(expect.All(t, before.List(q.Ctx, queue.Filter{State: queue.Waiting}))), []int64{2, 3, 4})
		expect.Equal(t, "a child of finished parents", q.MustEnqueue("task", nil, queue.After(1), queue.After(4)).State, queue.Queued)
	})
}

func TestAParentIsKeptWhileItsChildNeedsIt(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.MustEnqueueMany(request(), request(queue.AfterEntries(0), queue.Delay(2*time.Hour)))
		q.expectRuns(1)
		q.StayDown(time.Hour)
		q.prune(0)
		q.Advance(time.Hour)
		q.expectRuns(2)
		expect.Equal(t, "jobs pruned", q.MustPrune(queue.PruneOptions{OlderThan: time.Hour}), 1)
		err := q.WorkerFor("task", func(ctx context.Context, job *rawJob) error {
			return firstError(job.Parents(ctx))
		}).Rerun(q.Ctx, 2)
		expect.Fails(t, err, queue.ErrNotFound, "job 1", "pruned")
	})
}

func TestAParentsResultOfTheWrongTypeIsNamed(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.MustEnqueueMany(withPayload("text"), request(queue.AfterEntries(0)))
		q.RunOnce(q.WorkerFor("task", echo))
		q.RunOnce(q.WorkerFor("task", func(ctx context.Context, job *rawJob) error {
			return expect.ErrorOf(worker.ParentResults[int](ctx, job))
		}))
		expect.Contains(t, q.MustGet(2).LastError, "parent job 1", "int")
	})
}

// Looking at every parent each time that one succeeds would take five billion steps, far past expect.HangAfter.
func TestTheMostParentsTakeLinearTime(t *testing.T) {
	t.Parallel()
	q := newRig(t, modes[0])
	q.EnqueueN("task", queue.MaxParents)
	child := q.MustEnqueue("sum", nil, queue.After(upTo(queue.MaxParents)...))
	w := q.WorkerFor("task", echo, worker.Concurrency(1000))
	testqueue.Handle(w, "sum", func(ctx context.Context, job *rawJob) error {
		results, err := worker.ParentResults[int64](ctx, job)
		expect.Equal(t, "the parents' results", results, upTo(queue.MaxParents))
		return err
	})
	q.Drain(w)
	q.ExpectStory(child.ID, "enqueued unblocked claimed succeeded")
}
