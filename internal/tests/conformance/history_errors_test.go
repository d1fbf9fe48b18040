package conformance_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func (q *rig) errorGroups(filter queue.ErrorFilter) []queue.ErrorGroup {
	q.T.Helper()
	groups, err := q.Errors(q.Ctx, filter)
	q.OK(err)
	return groups
}

func refuseConnection(_ context.Context, job *rawJob) error {
	return fmt.Errorf("order %d: dial 10.0.0.%d:443: refused", job.ID, job.Attempt)
}

func TestErrorsAreGroupedByTaskCauseAndMaskedMessage(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		expect.Equal(t, "groups in an empty queue", len(q.errorGroups(queue.ErrorFilter{})), 0)
		q.EnqueueN("task", 2, queue.MaxAttempts(2))
		w := q.WorkerFor("task", refuseConnection, worker.Concurrency(1))
		q.Drain(w)
		q.Clock.Advance(time.Minute)
		q.MustEnqueue("task", nil)
		q.Drain(w)
		q.MustEnqueue("other", nil, queue.MaxAttempts(1))
		q.RunOnce(q.WorkerFor("other", refuseConnection))
		q.MustEnqueue("task", nil)
		q.RunOnce(q.WorkerFor("task", explode))

		failed, now := q.MustEvents(0, queue.OfKind(queue.EventFailed)), q.Now()
		expect.Equal(t, "groups", q.errorGroups(queue.ErrorFilter{}), []queue.ErrorGroup{{
			Task: "task", Cause: queue.CauseError, Message: "order <n>: dial <n>: refused", Count: 5, Dead: 2,
			First: epoch, Last: now, FirstSeq: failed[0].Seq, SampleJob: 2, SampleError: "order 2: dial 10.0.0.2:443: refused",
		}, {
			Task: "other", Cause: queue.CauseError, Message: "order <n>: dial <n>: refused", Count: 1, Dead: 1,
			First: now, Last: now, FirstSeq: failed[5].Seq, SampleJob: 4, SampleError: "order 4: dial 10.0.0.1:443: refused",
		}, {
			Task: "task", Cause: queue.CausePanic, Message: "panic: in the handler", Count: 1,
			First: now, Last: now, FirstSeq: failed[6].Seq, SampleJob: 5, SampleError: "panic: in the handler",
		}})
	})
}

func TestErrorsCanBeNarrowed(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.fillWithCrowd()
		failedAt := epoch.Add(time.Second)
		for filter, want := range map[queue.ErrorFilter][2]int64{
			{}:                              {1200, 600},
			{State: queue.Failed}:           {1200, 600},
			{State: queue.Dead}:             {600, 600},
			{State: queue.Retrying}:         {600, 0},
			{State: queue.Succeeded}:        {},
			{Task: "even"}:                  {600, 300},
			{Task: "even", Queue: "a"}:      {200, 100},
			{Queue: "missing"}:              {},
			{Since: failedAt}:               {1200, 600},
			{Since: failedAt.Add(1)}:        {},
			{Since: epoch.AddDate(9, 0, 0)}: {},
		} {
			var got [2]int64
			for _, group := range q.errorGroups(filter) {
				got[0], got[1] = got[0]+group.Count, got[1]+group.Dead
			}
			expect.Equal(t, fmt.Sprintf("failures and deaths under %+v", filter), got, want)
		}
		expect.Fails(t, expect.ErrorOf(q.Errors(q.Ctx, queue.ErrorFilter{State: "asleep"})), queue.ErrInvalid, "asleep")
		q.MustPrune(queue.PruneOptions{Dead: true})
		expect.Equal(t, "failures after a prune", q.errorGroups(queue.ErrorFilter{Task: "odd"})[0].Count, 300)
	}, testqueue.CheckpointEvery(1000))
}

func TestEndlessKindsOfErrorMakeABoundedListThatCountsAll(t *testing.T) {
	const groups, jobs = 10_000, 10_300
	eachMode(t, func(t *testing.T, q *rig) {
		q.EnqueueN("task", jobs, queue.MaxAttempts(1))
		q.Drain(q.WorkerFor("task", func(_ context.Context, job *rawJob) error {
			return fmt.Errorf("no such word: %c%c%c", 'a'+job.ID%26, 'a'+job.ID/26%26, 'a'+job.ID/26/26)
		}, worker.Concurrency(1000)))
		all := q.errorGroups(queue.ErrorFilter{})
		expect.Equal(t, "groups", len(all), groups+1)
		expect.Equal(t, "the largest", []any{all[0].Message, all[0].Count}, []any{"(other messages)", int64(jobs - groups)})
	})
}
