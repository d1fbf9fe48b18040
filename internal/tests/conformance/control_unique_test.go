package conformance_test

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/queue"
)

func (q *rig) expectEnqueue(id int64, duplicate bool, options ...queue.Option) {
	q.T.Helper()
	job := q.MustEnqueue("task", nil, options...)
	expect.Equal(q.T, "the id and whether it is a duplicate", fmt.Sprint(job.ID, job.Duplicate), fmt.Sprint(id, duplicate))
}

func TestAUniqueKeyIsHeldWhileItsJobIsUnfinished(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		unique := queue.Unique("k")
		first := q.MustEnqueue("task", "first", unique)
		first.Duplicate = true
		expect.Equal(t, "the duplicate", q.MustEnqueue("task", "second", unique, queue.Priority(9)), first)
		expect.Equal(t, "events", q.MustStats().Seq, 1)

		g, stop := q.startGate("task")
		expect.Receive(q.T, g.started)
		expect.Equal(t, "a running duplicate", q.MustEnqueue("task", nil, unique).State, queue.Running)
		g.outcome <- errBoom
		q.follow(queue.EventRetried)()
		stop()
		q.Restart()
		q.expectEnqueue(1, true, unique)

		q.OK(q.Cancel(q.Ctx, 1))
		q.expectEnqueue(2, false, unique)
		q.runDue(2)
		q.expectEnqueue(3, false, unique)
		q.expectRuns(3)
		q.expectEnqueue(4, false, unique)
		expect.Equal(t, "a duplicate in another task", q.MustEnqueue("other", nil, unique).Duplicate, false)
	})
}

func TestAnIdempotencyKeyIsHeldUntilItsJobIsPruned(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		once := queue.Idempotent("k")
		q.expectEnqueue(1, false, once)
		q.expectRuns(1)
		q.Restart()
		expect.Equal(t, "the duplicate's state", q.MustEnqueue("task", nil, once).State, queue.Succeeded)
		q.OK(q.Compact(q.Ctx))
		q.expectEnqueue(1, true, once)
		q.Advance(time.Hour)
		q.prune(1)
		q.expectEnqueue(2, false, once)
		q.Restart()
		q.expectEnqueue(2, true, once)
		q.expectEnqueue(3, false, queue.Unique("k"))
	})
}

func TestConcurrentDuplicatesMakeOneJob(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		for i, option := range []queue.Option{queue.Unique("k"), queue.Idempotent("k")} {
			var callers sync.WaitGroup
			var originals atomic.Int64
			for range 32 {
				callers.Go(func() {
					if job, err := q.Enqueue(q.Ctx, "task", nil, option); err != nil || job.ID != int64(i+1) {
						t.Errorf("got job %d, %v", job.ID, err)
					} else if !job.Duplicate {
						originals.Add(1)
					}
				})
			}
			callers.Wait()
			expect.Equal(t, "callers told that theirs is new", originals.Load(), 1)
		}
	})
}

// expectMixedBatch sends new jobs among repeats of job 1 and of each other.
func (q *rig) expectMixedBatch() {
	q.T.Helper()
	old, fresh := queue.Unique("old"), queue.Idempotent("fresh")
	var got []string
	for _, job := range q.MustEnqueueMany(request(old), request(fresh), request(fresh), request(queue.AfterEntries(0, 2)), request(old)) {
		got = append(got, fmt.Sprintf("%d %s %t %v", job.ID, job.State, job.Duplicate, job.After))
	}
	expect.Equal(q.T, "the reply", got, []string{"1 queued true []", "2 queued false []", "2 queued true []", "3 waiting false [1 2]", "1 queued true []"})
	expect.Equal(q.T, "the jobs", ids(q.MustList(queue.Filter{})), upTo(3))
}

func TestABatchCanRepeatOldJobsAndItsOwn(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		q.MustEnqueue("task", nil, queue.Unique("old"))
		q.expectMixedBatch()
	})
}

// loseNextReply makes a guest hang up between a commit and its reply, and so send its call again.
func (q *rig) loseNextReply() {
	q.WrapNextCommit(func(commit func() error) error {
		defer func() { q.Yield()() }()
		return commit()
	})
}

func TestAGuestsResentBatchGetsItsFirstReply(t *testing.T) {
	t.Parallel()
	q := newRig(t, modes[1])
	q.MustEnqueue("task", nil, queue.Unique("old"))
	q.loseNextReply()
	q.expectMixedBatch()
}

func TestARetryConflictsWithTheJobThatTookItsUniqueKey(t *testing.T) {
	eachRestart(t, func(t *testing.T, q *rig) {
		q.MustEnqueueMany(request(), request(queue.Unique("k")), request())
		q.runDue(1, 2, 3)
		q.expectEnqueue(4, false, queue.Unique("k"))
		q.Restart()
		expect.Fails(t, q.Retry(q.Ctx, 2), queue.ErrConflict, "job 4", `"k"`)

		result, err := q.RetryAll(q.Ctx, queue.Filter{})
		q.OK(err)
		expect.Equal(t, "retried and in conflict", []int64{result.Jobs, result.Conflicts}, []int64{2, 1})
		expect.Contains(t, fmt.Sprint(result.Reasons), "job 4")
		q.expectIn(queue.Dead, 2)

		q.expectRuns(1, 3, 4)
		q.OK(q.Retry(q.Ctx, 2))
		q.expectEnqueue(2, true, queue.Unique("k"))
	})
}
