package conformance_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/rewindq/rewindq/internal/backend"
	"github.com/rewindq/rewindq/internal/testkit/expect"
	"github.com/rewindq/rewindq/internal/testkit/testqueue"
	"github.com/rewindq/rewindq/queue"
	"github.com/rewindq/rewindq/worker"
)

func (q *rig) addDead(n int) {
	q.EnqueueN("task", n)
	q.Drain(q.WorkerFor("task", testqueue.Returning(worker.Permanent(errBoom)), worker.Concurrency(1000)))
}

// changed returns a check of a bulk call's outcome.
func (q *rig) changed(want int64) func(queue.BulkResult, error) {
	return func(result queue.BulkResult, err error) {
		q.T.Helper()
		q.OK(err)
		expect.Equal(q.T, "the outcome", result, queue.BulkResult{Jobs: want})
	}
}

func TestABulkRetryThatIsKilledAndRunAgainRetriesEachJobOnce(t *testing.T) {
	jobs := int64(backend.MaxBulkJobs + 500)
	if os.Getenv("REWINDQ_TEST_HUGE") != "" {
		jobs = 100_000
	}
	eachMode(t, func(t *testing.T, q *rig) {
		q.addDead(int(jobs))
		q.killDuring(bulkRetry)
		expect.Equal(t, "jobs retried by the one bounded commit", q.MustStats().Retrying, backend.MaxBulkJobs)
		q.changed(jobs - backend.MaxBulkJobs)(q.RetryAll(q.Ctx, queue.Filter{State: queue.Failed}))
		var retried []int64
		for _, e := range q.MustEvents(0, queue.OfKind(queue.EventRetried)) {
			retried = append(retried, e.Job)
		}
		expect.Equal(t, "the jobs retried", retried, upTo(jobs))
	})
}

func TestABulkRetryCanBeTriedOutAndSpread(t *testing.T) {
	eachMode(t, func(t *testing.T, q *rig) {
		q.addDead(4)
		seq := q.MustStats().Seq
		q.changed(4)(q.RetryAll(q.Ctx, queue.Filter{}, queue.DryRun()))
		q.changed(0)(q.RetryAll(q.Ctx, queue.Filter{Task: "other"}))
		expect.Equal(t, "events", q.MustStats().Seq, seq)
		q.changed(4)(q.RetryAll(q.Ctx, queue.Filter{Search: "boom"}, queue.Spread(time.Hour)))
		for _, id := range upTo(4) {
			q.expectRuns(id)
			q.StayDown(15 * time.Minute)
		}
	})
}

func TestABulkCancelKeepsToItsFilterAndCascades(t *testing.T) {
	eachMode(t, func(_ *testing.T, q *rig) {
		mail, filter := queue.InQueue("mail"), queue.Filter{Queue: "mail"}
		q.MustEnqueue("task", nil, mail)
		q.expectRuns(1)
		q.MustEnqueueMany(request(mail), request(), request(queue.AfterEntries(0)), request(mail, queue.AfterEntries(0)))
		q.changed(2)(q.CancelAll(q.Ctx, filter, queue.DryRun()))
		q.changed(3)(q.CancelAll(q.Ctx, filter))
		q.expectIn(queue.Cancelled, 2, 4, 5)
		q.changed(0)(q.CancelAll(q.Ctx, filter))
	})
}

func TestAGuestsResentBulkRetryStillReportsItsConflicts(t *testing.T) {
	t.Parallel()
	q := newRig(t, modes[1])
	q.MustEnqueueMany(request(), request(queue.Unique("k")))
	q.runDue(1, 2)
	q.MustEnqueue("task", nil, queue.Unique("k"))
	q.loseNextReply()
	result, err := q.RetryAll(q.Ctx, queue.Filter{})
	q.OK(err)
	expect.Equal(t, "retried and in conflict", []int64{result.Jobs, result.Conflicts}, []int64{1, 1})
	expect.Contains(t, fmt.Sprint(result.Reasons), "job 3")
}
